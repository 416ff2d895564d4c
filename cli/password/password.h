/* password.h: `weir password`, which makes a line for the server's password file. */
#pragma once

int password_main(int argc, char **argv);
