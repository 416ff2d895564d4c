/* load.h: `weir load`, which sends a file's rows into a stream or a table. */
#pragma once

int load_main(int argc, char **argv);
