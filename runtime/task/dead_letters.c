#include "runtime/task/dead_letters.h"

#include <inttypes.h>

/* The headers that Kafka Streams puts on a dead letter. */
#define HEADER_PREFIX "__streams.errors."

enum {
    /* With the added headers, this stays under the 1 MB that a broker takes by default. */
    LARGEST_COPIED_RECORD_BYTES = 990 * 1000,
    HEADER_FRAMING_BYTES = 10,
    FULL_BATCH_BYTES = 1024 * 1024,
};

static size_t record_bytes(const BadRecord *bad)
{
    size_t bytes = bad->record->key.length + bad->record->value.length;
    for (size_t i = 0; i < bad->header_count; i++)
        bytes += bad->headers[i].key.length + bad->headers[i].value.length + HEADER_FRAMING_BYTES;
    return bytes;
}

static void append_letter(DeadLetters *letters, const BadRecord *bad, Arena *scratch)
{
    const char *const added[][2] = {
        {HEADER_PREFIX "exception", "DeserializationError"},
        {HEADER_PREFIX "message", bad->cause->message},
        {HEADER_PREFIX "stacktrace", bad->step},
        {HEADER_PREFIX "topic", bad->topic},
        {HEADER_PREFIX "partition", arena_format(scratch, "%d", bad->partition)},
        {HEADER_PREFIX "offset", arena_format(scratch, "%" PRId64, bad->record->offset)},
    };
    size_t count = bad->header_count + COUNT_OF(added);
    LogHeader *headers = ARENA_ARRAY(scratch, LogHeader, count);
    for (size_t i = 0; i < bad->header_count; i++)
        headers[i] = bad->headers[i];
    for (size_t i = 0; i < COUNT_OF(added); i++)
        headers[bad->header_count + i] = (LogHeader){bytes_of(added[i][0]), bytes_of(added[i][1])};

    LogRecord letter = *bad->record;
    if (letter.timestamp_ms < 0) /* Kafka would refuse it. */
        letter.timestamp_ms = 0;
    log_batch_append(&letters->batch, &letter, headers, count);
}

/* A letter that the broker refused would fail the query at this record for ever. */
static void append_letter_without_contents(DeadLetters *letters, const BadRecord *bad,
                                           Arena *scratch)
{
    const char *size = arena_format(scratch, "%zu", record_bytes(bad));
    BadRecord pointer = *bad;
    pointer.record =
        &(LogRecord){.timestamp_ms = bad->record->timestamp_ms, .offset = bad->record->offset};
    pointer.headers = &(LogHeader){bytes_of("__weir.errors.omitted.bytes"), bytes_of(size)};
    pointer.header_count = 1;
    append_letter(letters, &pointer, scratch);
}

void dead_letters_add(DeadLetters *letters, const BadRecord *bad)
{
    OperatorContext *context = letters->context;
    const char *destination = letters->batch.topic;
    context->counters.bad_records++;
    if (logging_throttle_admit(&context->throttle))
        LOG_WARNING("query %s cannot decode the record at topic %s, partition %d, offset %" PRId64
                    ": %s; %s%s",
                    context->query_id, bad->topic, bad->partition, bad->record->offset,
                    error_text(bad->cause).text,
                    destination != NULL ? "it goes to topic " : "it is skipped",
                    destination != NULL ? destination : "");
    if (destination != NULL && record_bytes(bad) > LARGEST_COPIED_RECORD_BYTES)
        append_letter_without_contents(letters, bad, &context->scratch);
    else if (destination != NULL)
        append_letter(letters, bad, &context->scratch);
    arena_reset(&context->scratch);
}

bool dead_letters_full(const DeadLetters *letters)
{
    return letters->batch.encoded.length >= FULL_BATCH_BYTES;
}

void dead_letters_skip_keyless(DeadLetters *letters, const char *topic, int32_t partition,
                               int64_t offset)
{
    if (logging_throttle_admit(&letters->context->throttle))
        LOG_WARNING("query %s skips the record at topic %s, partition %d, offset %" PRId64
                    ": a table's record needs a key, and its key is null",
                    letters->context->query_id, topic, partition, offset);
}
