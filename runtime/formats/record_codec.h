/* record_codec.h: a source's rows as whole records: key, window and value, in its formats.
 * Windowed keys are laid out as Kafka Streams does it.
 *
 * Ownership: the codec borrows the source. Threading: one thread at a time. */
#pragma once

#include "planner/source.h"
#include "runtime/row.h"
#include "storage/log/record.h"

typedef struct RecordCodec RecordCodec;

/* `needed` has a flag for each declared column, or is NULL for all of them. */
RecordCodec *record_codec_new(const Source *source, const bool *needed);
void record_codec_free(RecordCodec *codec);

/* Fills the declared columns at the start of `columns`, and all of `row`. Its timestamp is the
 * source's TIMESTAMP column if it names one and the record has a value, else the record's. A source
 * with no key column does not look at the key, and its rows have no_key. Failures, a NULL or
 * negative timestamp among them, are ERROR_RECORD. */
Status record_decode(RecordCodec *codec, const LogRecord *record, Arena *scratch, Value *columns,
                     Row *row, Error *err);

/* The record is borrowed until the next call, and its timestamp follows the same rule.
 * `placement_key` is the key without its window, which is what chooses the partition. */
Status record_encode(RecordCodec *codec, const Row *row, LogRecord *record, Bytes *placement_key,
                     Error *err);
