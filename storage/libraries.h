/* libraries.h: which releases of the storage libraries the process has loaded. */
#pragma once

#include <stdio.h>

/* One line, such as "librdkafka 2.0.2, LMDB 0.9.24, SQLite 3.40.1". */
void libraries_print_versions(FILE *out);
