#include "runtime/letters/letter.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text_number.h"

/* Those that start with __streams are the ones that Kafka Streams writes. */
static const char *const note_names[NOTE_COUNT] = {
    [NOTE_EXCEPTION] = "__streams.errors.exception",
    [NOTE_MESSAGE] = "__streams.errors.message",
    [NOTE_STACKTRACE] = "__streams.errors.stacktrace",
    [NOTE_TOPIC] = "__streams.errors.topic",
    [NOTE_PARTITION] = "__streams.errors.partition",
    [NOTE_OFFSET] = "__streams.errors.offset",
    [NOTE_QUERY] = "__weir.errors.query",
    [NOTE_INCARNATION] = "__weir.errors.incarnation",
    [NOTE_ATTEMPTS] = "__weir.errors.attempts",
    [NOTE_KEY_HASH] = "__weir.errors.key.hash",
    [NOTE_OMITTED_BYTES] = "__weir.errors.omitted.bytes",
    [NOTE_SOURCE_TOPIC] = "__weir.errors.source.topic",
    [NOTE_SOURCE_PARTITION] = "__weir.errors.source.partition",
    [NOTE_SOURCE_OFFSET] = "__weir.errors.source.offset",
    [NOTE_WINDOW_START] = "__weir.errors.window.start",
    [NOTE_WINDOW_END] = "__weir.errors.window.end",
    [NOTE_PREVIOUS] = "__weir.errors.previous",
    [NOTE_COMBINED_ROWS] = "__weir.errors.combined.rows",
};

void letter_set_record(Letter *letter, const LogRecord *record, const LogHeader *headers,
                       size_t header_count, Arena *arena)
{
    LogHeader *copies = ARENA_ARRAY(arena, LogHeader, header_count);
    for (size_t i = 0; i < header_count; i++)
        copies[i] = (LogHeader){arena_copy_bytes(arena, headers[i].key),
                                arena_copy_bytes(arena, headers[i].value)};
    letter->record = *record;
    letter->record.key = arena_copy_bytes(arena, record->key);
    letter->record.value = arena_copy_bytes(arena, record->value);
    letter->headers = copies;
    letter->header_count = header_count;
}

static bool take_as_note(Letter *letter, const LogHeader *header, Arena *arena)
{
    for (LetterNote note = 0; note < NOTE_COUNT && header->value.data != NULL; note++) {
        if (letter->notes[note] == NULL && bytes_equal(header->key, bytes_of(note_names[note]))) {
            letter->notes[note] = arena_copy_bytes(arena, header->value).data;
            return true;
        }
    }
    return false;
}

/* From the end, since a record that was itself a letter has such headers of its own. */
Letter letter_read(const LogRecord *record, const LogHeader *headers, size_t header_count,
                   Arena *arena)
{
    Letter letter = {0};
    LogHeader *own = ARENA_ARRAY(arena, LogHeader, header_count);
    size_t first = header_count;
    for (size_t i = header_count; i-- > 0;) {
        if (!take_as_note(&letter, &headers[i], arena))
            own[--first] = headers[i];
    }
    letter_set_record(&letter, record, own + first, header_count - first, arena);
    return letter;
}

const LogHeader *letter_headers(const Letter *letter, Arena *arena, size_t *count)
{
    LogHeader *headers = ARENA_ARRAY(arena, LogHeader, letter->header_count + NOTE_COUNT);
    for (*count = 0; *count < letter->header_count; ++*count)
        headers[*count] = letter->headers[*count];
    for (LetterNote note = 0; note < NOTE_COUNT; note++) {
        if (letter->notes[note] != NULL)
            headers[(*count)++] =
                (LogHeader){bytes_of(note_names[note]), bytes_of(letter->notes[note])};
    }
    return headers;
}

void letter_set_number(Letter *letter, LetterNote note, int64_t number, Arena *arena)
{
    letter->notes[note] = arena_format(arena, "%" PRId64, number);
}

int64_t letter_number(const Letter *letter, LetterNote note, int64_t fallback)
{
    int64_t number;
    if (letter->notes[note] == NULL ||
        !text_integer_parse(bytes_of(letter->notes[note]), INT64_MIN, INT64_MAX, &number))
        return fallback;
    return number;
}

uint32_t letter_hash(Bytes bytes)
{
    uint32_t hash = XXH32(bytes.data != NULL ? bytes.data : "", bytes.length, 0);
    return hash != 0 ? hash : 1;
}
