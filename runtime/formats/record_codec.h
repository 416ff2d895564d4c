/* record_codec.h: a source's rows as whole records: key, window and value, in its formats.
 * Windowed keys are laid out as Kafka Streams does it.
 *
 * Ownership: the codec borrows the source. Threading: one thread at a time. */
#pragma once

#include "runtime/formats/format.h"
#include "runtime/row.h"
#include "storage/log/record.h"

typedef struct RecordCodec RecordCodec;

/* `needed` has a flag for each declared column, or is NULL for all of them. */
RecordCodec *record_codec_new(const Source *source, const bool *needed);
/* The same, able to decode the formats that name registered schemas too (framed.h). */
RecordCodec *record_codec_new_reader(const Source *source, const bool *needed,
                                     SchemaCache *schemas);
void record_codec_free(RecordCodec *codec);

/* Fills the declared columns at the start of `columns`, and all of `row`. Header columns are left
 * NULL. Its timestamp is as record_timestamp gives it. A source with no key column does not look at
 * the key, and its rows have no_key. Failures are ERROR_RECORD, except for a bad timestamp in a
 * source that `fails_on_bad_timestamp`. */
Status record_decode(RecordCodec *codec, const LogRecord *record, Arena *scratch, Value *columns,
                     Row *row, Error *err);

/* Whether a header column is needed, and so record_decode_headers should follow record_decode. */
bool record_codec_needs_headers(const RecordCodec *codec);

/* The values borrow from the headers. Of several with one key, HEADER('key') takes the last. */
void record_decode_headers(const RecordCodec *codec, const LogHeader *headers, size_t header_count,
                           Arena *scratch, Value *columns);

/* The time in the source's TIMESTAMP column if it names one that the record holds, and else the
 * row's own. A time that is NULL, negative or not in the TIMESTAMP_FORMAT is ERROR_RECORD. */
Status record_timestamp(const RecordCodec *codec, const Row *row, int64_t *timestamp_ms,
                        Error *err);

/* The record is borrowed until the next call, and has the row's own timestamp.
 * `placement_key` is the key without its window, which is what chooses the partition. */
Status record_encode(RecordCodec *codec, const Row *row, LogRecord *record, Bytes *placement_key,
                     Error *err);
