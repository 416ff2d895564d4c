/* version.h: weir's version. The package and the man page take it from `weir --version`. */
#pragma once

#define WEIR_VERSION "0.1.0"
