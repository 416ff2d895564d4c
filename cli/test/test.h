/* test.h: `weir test`, which runs SQL against given records with no broker and no server. */
#pragma once

/* argv[0] is "test". Returns the exit status. */
int test_main(int argc, char **argv);
