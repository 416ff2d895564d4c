/* configuration.h: gathers the server's settings, which may have been written for ksqlDB. One that
 * weir can do without leaves a note, and one that it cannot safely do without is refused.
 *
 * Ownership: the settings and the arena, which holds the notes, are the caller's. */
#pragma once

#include "base/settings.h"
#include "base/vector.h"

typedef struct Configuration {
    Settings *settings;
    Arena *arena;
    VECTOR(const char *) notes; /* A line for each thing that has no effect. */
} Configuration;

bool configuration_knows(const char *name);

Status configuration_set(Configuration *configuration, const char *name, const char *value,
                         Error *err);

Status configuration_read_file(Configuration *configuration, const char *path, Error *err);

void configuration_note(Configuration *configuration, const char *name, const char *reason);

/* Notes what has no effect given the other settings. Call it after the last of them. */
void configuration_finish(Configuration *configuration);

/* To standard output, as a .properties file with descriptions, but with secrets hidden. */
void configuration_print(const Configuration *configuration);
