/* server.h: `weir server`. */
#pragma once

/* argv[0] is the subcommand's name. Runs until SIGINT or SIGTERM, and returns the exit status. */
int server_main(int argc, char **argv);
