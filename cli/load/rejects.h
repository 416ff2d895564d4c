/* rejects.h: reports rejected rows, and saves them in a file that can be mended and loaded. The
 * file is made for the first of them, and never takes the place of another. */
#pragma once

#include <stdio.h>

#include "cli/load/console.h"
#include "cli/load/reader.h"

/* Set the first three, which are borrowed, and zero the rest. */
typedef struct Rejects {
    const Target *target;
    Console *console;
    const RowReader *reader;
    int64_t count;
    char *path; /* NULL until there is a file. */
    FILE *file;
} Rejects;

/* Fails if the file could not be made: --rejects names one that is there, or its directory cannot
 * be written. */
Status rejects_check_place(const LoadOptions *options, Error *err);

Status rejects_add(Rejects *rejects, int64_t line, const char *reason, Bytes written, Error *err);
void rejects_close(Rejects *rejects);
