#include "runtime/task/dead_letters.h"

#include "runtime/letters/row_letter.h"

enum {
    FULL_BATCH_BYTES = 1024 * 1024
};

const Origin *suspect_origin(const Suspect *suspect, const Plan *plan)
{
    const Origin *origin = suspect->origin;
    return origin != NULL && origin->source < plan->source_count ? origin : NULL;
}

static void add_notes(DeadLetters *letters, const Suspect *suspect, const Fault *fault,
                      Letter *letter)
{
    static const char *const exceptions[FAULT_KIND_COUNT] = {
        [FAULT_DESERIALIZATION] = "DeserializationError",
        [FAULT_PROCESSING] = "ProcessingError",
        [FAULT_PRODUCTION] = "ProductionError",
    };
    Arena *arena = &letters->scratch;
    const QueryOptions *options = letters->options;
    letter->notes[NOTE_EXCEPTION] = exceptions[fault->kind];
    letter->notes[NOTE_MESSAGE] = fault->cause.message;
    letter->notes[NOTE_STACKTRACE] = arena_copy_text(arena, fault_place(fault).text);
    letter->notes[NOTE_TOPIC] = suspect->topic;
    letter_set_number(letter, NOTE_PARTITION, suspect->partition, arena);
    letter_set_number(letter, NOTE_OFFSET, suspect->offset, arena);
    letter->notes[NOTE_QUERY] = options->id;
    letter_set_number(letter, NOTE_INCARNATION, (int64_t)options->incarnation, arena);
    letter_set_number(letter, NOTE_ATTEMPTS, suspect->earlier_attempts + 1, arena);
    letter_set_number(letter, NOTE_KEY_HASH, letter_hash(letter->record.key), arena);

    const Origin *origin = suspect_origin(suspect, options->plan);
    if (origin == NULL)
        return;
    letter->notes[NOTE_SOURCE_TOPIC] = options->plan->sources[origin->source]->topic;
    letter_set_number(letter, NOTE_SOURCE_PARTITION, origin->partition, arena);
    letter_set_number(letter, NOTE_SOURCE_OFFSET, origin->offset, arena);
}

/* A letter that its topic refused would fail the query at this record for ever. */
static void omit_contents(Letter *letter, Arena *arena)
{
    size_t size = log_record_size(&letter->record, letter->headers, letter->header_count);
    letter_set_number(letter, NOTE_OMITTED_BYTES, (int64_t)(size - LOG_RECORD_FRAMING_BYTES),
                      arena);
    letter->record = (LogRecord){.timestamp_ms = letter->record.timestamp_ms};
    letter->header_count = 0;
}

static Status append_letter(DeadLetters *letters, Letter *letter, Error *err)
{
    size_t count;
    const LogHeader *headers = letter_headers(letter, &letters->scratch, &count);
    size_t size = log_record_size(&letter->record, headers, count);
    LogSizeLimit limit = atomic_load(&letters->limit->limit);
    if (size > limit.bytes)
        return size_limit_refuse(letters->batch.topic, limit, size, err);
    if (letter->record.timestamp_ms < 0) /* Kafka would refuse it. */
        letter->record.timestamp_ms = 0;
    log_batch_append(&letters->batch, &letter->record, headers, count);
    return STATUS_OK;
}

Status dead_letters_add(DeadLetters *letters, const Suspect *suspect, const Fault *fault,
                        Error *err)
{
    Arena *scratch = &letters->scratch;
    arena_reset(scratch);
    Letter letter = {.headers = suspect->headers, .header_count = suspect->header_count};
    if (suspect->record != NULL)
        letter.record = *suspect->record;
    else
        row_letter_write(&letter, suspect->node, suspect->row, scratch);
    add_notes(letters, suspect, fault, &letter);
    Status status = append_letter(letters, &letter, err);
    bool can_be_found_again = suspect->node->kind == PLAN_SOURCE && suspect->offset >= 0;
    if (status == STATUS_OK || !can_be_found_again)
        return status;
    omit_contents(&letter, scratch);
    return append_letter(letters, &letter, err);
}

bool dead_letters_full(const DeadLetters *letters)
{
    return letters->batch.encoded.length >= FULL_BATCH_BYTES;
}

void dead_letters_free(DeadLetters *letters)
{
    log_batch_free(&letters->batch);
    arena_free(&letters->scratch);
}
