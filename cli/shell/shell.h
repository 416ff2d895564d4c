/* shell.h: `weir shell`, which runs SQL on a server from a prompt or a script. */
#pragma once

/* argv[0] is "shell". Returns the exit status. */
int shell_main(int argc, char **argv);
