/* record_text.h: the keys or the values of any topic as text for PRINT, with a guess at their
 * format. The declared format is tried first, and then the guess for the record before. So a guess
 * narrows as records come, and starts again only when one does not fit it.
 *
 * Threading: one thread at a time, which may wait for the schema registry. */
#pragma once

#include "runtime/formats/format.h"

typedef struct FormatGuess {
    unsigned readings; /* A bit for each format that fits. */
    WindowKind window;
} FormatGuess;

/* Start with the first three members, which are borrowed. Free `formats` at the end. */
typedef struct RecordText {
    const Source *source; /* The one declared on the topic, or NULL. */
    ColumnRole role;
    SchemaCache *schemas;
    FormatGuess guess;
    Buffer
        formats; /* Such as "JSON or KAFKA_STRING". Empty until there has been something to read. */
} RecordText;

/* Appends one line of valid UTF-8 without its end, and updates `formats`. Fails only if the
 * registry is away. */
Status record_text_print(RecordText *text, Bytes bytes, Buffer *out, Error *err);
