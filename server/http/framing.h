/* framing.h: the three ways in which a query's result is written out. ksqlDB's clients split on
 * line breaks rather than parse the whole, so the place of every comma and newline matters. */
#pragma once

#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/result.h"

typedef enum FramingKind {
    FRAMING_V1,        /* An array of {"header"}, {"row"} and so on, an element to a line. */
    FRAMING_DELIMITED, /* A header line, then an array for each row. */
    FRAMING_ARRAY,     /* The same items as one JSON array. */
} FramingKind;

/* Start with {.kind, .result}. */
typedef struct Framing {
    FramingKind kind;
    const Result *result;
} Framing;

/* Where routes differ in how they take the Accept header. */
typedef struct FramingDefaults {
    FramingKind without_accept;
    FramingKind for_json;
} FramingDefaults;

/* Takes the first of the listed media types that it can serve. If it returns false it has replied.
 */
bool framing_choose(const Call *call, FramingDefaults defaults, FramingKind *kind);

const char *framing_media_type(FramingKind kind);

/* A row's values, as a JSON array. */
void framing_columns(Schema schema, const Value *columns, Buffer *out);

void framing_begin(const Framing *framing, Buffer *out);
void framing_row(const Framing *framing, const ResultRow *row, Buffer *out);

/* `state` is a final one. `failure` counts if it is RESULT_FAILED. */
void framing_end(const Framing *framing, ResultState state, const Error *failure, Buffer *out);
