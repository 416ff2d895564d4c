/* top.h: `weir top`, a live view of a server's queries. */
#pragma once

/* argv[0] is "top". Returns the exit status. */
int top_main(int argc, char **argv);
