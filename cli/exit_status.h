/* exit_status.h: what every subcommand exits with, besides EXIT_SUCCESS. */
#pragma once

#include <stdlib.h>

enum {
    EXIT_FAILED = 1,  /* A statement or a test failed. */
    EXIT_REFUSED = 2, /* Wrong usage, or input that cannot be taken. */
};
