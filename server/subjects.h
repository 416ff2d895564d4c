/* subjects.h: which of a registry's schemas the key or the value of a source has. Its subject is
 * the topic's name with "-key" or "-value" after it.
 *
 * Results live in the arena. Failures are ERROR_STATEMENT, or ERROR_UNAVAILABLE. */
#pragma once

#include "runtime/formats/loaded_schema.h"

/* A key or a value. */
typedef struct Subject {
    Registry *registry;
    Arena *arena;
    const Source *source;
    const FormatSpec *spec;
    Schema columns;
    const char *name;
} Subject;

const char *subject_name(Arena *arena, const char *topic, ColumnRole role);
Subject subject_of(Registry *registry, const Source *source, ColumnRole role, Arena *arena);

/* Whether the format has registered schemas, and there is a column to need one. */
static inline bool subject_is_used(const Subject *subject)
{
    return subject->spec->format->language != NULL && subject->columns.count > 0;
}

/* The schema that the source names by id, or else the subject's latest. */
Status subject_current(const Subject *subject, const LoadedSchema **schema, Error *err);

/* The SQL type of that schema. */
Status subject_infer_type(const Subject *subject, const Type **type, Error *err);

/* Checks that there can be a schema for a new sink, and changes nothing. */
Status subject_check_sink(const Subject *subject, Error *err);

/* Gives a subject that has no schema the source's own: the one that it names by id, or else one
 * generated from its columns. */
Status subject_declare(const Subject *subject, Error *err);

/* Registers the source's own schema, for the query that comes with the source to write with. */
Status subject_register(const Subject *subject, const LoadedSchema **writer, Error *err);

/* For adding to a source: its current schema if that can carry the columns, so that the records
 * are like its producers' own, and else as subject_register. */
Status subject_choose_writer(const Subject *subject, const LoadedSchema **writer, Error *err);
