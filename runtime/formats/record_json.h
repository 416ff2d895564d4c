/* record_json.h: records as the JSON documents of `weir test` and /topics/{name}/records:
 *
 *   {"key": "home", "value": {"N": 2}, "timestamp": 9000,
 *    "window": {"start": 0, "end": 10000, "type": "time"},
 *    "headers": [{"key": "h", "value": "IQ=="}]}
 *
 * A key or value is the document itself for JSON, the line as a string for DELIMITED, a
 * primitive for KAFKA, and the data under its schema for the others. `source` is the one declared
 * on the topic. If it is NULL, or has no column for that part, the part is text. Safe on any
 * thread. */
#pragma once

#include "runtime/formats/format.h"
#include "runtime/formats/json_document.h"
#include "storage/log/record.h"

typedef struct JsonRecord {
    LogRecord record;
    Bytes placement_key; /* The key without its window, which is what chooses the partition. */
    const LogHeader *headers;
    size_t header_count;
} JsonRecord;

/* Every member is optional, and members not named above are left to the caller. The result lives
 * in the arena and borrows nothing from the document. JSON and DELIMITED data is written as given,
 * whether or not it fits the columns. A format with registered schemas needs its `writer`. Failures
 * are ERROR_REQUEST. */
Status record_json_read(const Source *source, json_object *document, int64_t default_timestamp_ms,
                        Arena *arena, JsonRecord *result, Error *err);

/* Appends `"key":...,"value":...,"timestamp":...`, then "window" and "headers" if the record has
 * them, with no braces round them and no line break. A key or value that is not in the source's
 * format is shown as a string if it is UTF-8, and else as {"base64": "..."}. It may wait for
 * `schemas`, and fails only if their registry is away. */
Status record_json_print(Buffer *out, const Source *source, SchemaCache *schemas,
                         const LogRecord *record, const LogHeader *headers, size_t header_count,
                         Error *err);
