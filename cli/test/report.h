/* report.h: what went wrong in a test, and the tally of a run. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"

/* Zeroed is ready; release it with failure_free. */
typedef struct Failure {
    Error error;
    const char *path; /* The file that error.span is in, or NULL. Borrowed. */
    /* Both empty unless two things were compared. They can be too long for an Error. */
    Buffer expected;
    Buffer actual;
} Failure;

/* Gives the failure a file, and `span` unless it has a position. Returns STATUS_ERROR. */
Status failure_place(Failure *failure, const char *path, Span span);

/* "file:line:column: message", then the hint and the comparison, each line after `indent`. */
void failure_print(FILE *out, const char *indent, const Failure *failure);
void failure_free(Failure *failure);

typedef struct Tally {
    size_t passed;
    size_t failed;
    size_t skipped;
} Tally;

/* These count one test and print its line. `warning` may be NULL. */
void tally_pass(Tally *tally, const char *path, const char *name, const char *warning);
void tally_fail(Tally *tally, const char *path, const char *name, const Failure *failure);
void tally_skip(Tally *tally, const char *path, const char *name, const char *reason);

/* "N passed, N failed". */
void tally_print(const Tally *tally);
