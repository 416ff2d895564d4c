/* letter.h: a dead letter as it is kept in a topic: a record, its own headers, and then notes in
 * text headers. docs/errors.md lists them. Safe on any thread. */
#pragma once

#include "storage/log/record.h"

typedef enum LetterNote {
    NOTE_EXCEPTION,
    NOTE_MESSAGE,
    NOTE_STACKTRACE,
    /* Where the record or row was read. That also says which step and task replay it. */
    NOTE_TOPIC,
    NOTE_PARTITION,
    NOTE_OFFSET,

    NOTE_QUERY,
    NOTE_INCARNATION,
    NOTE_ATTEMPTS,
    NOTE_KEY_HASH,      /* Tells whether the key has been corrected since. */
    NOTE_OMITTED_BYTES, /* The record was too large to copy. */

    /* Of an intermediate row. */
    NOTE_SOURCE_TOPIC,
    NOTE_SOURCE_PARTITION,
    NOTE_SOURCE_OFFSET,
    NOTE_WINDOW_START,
    NOTE_WINDOW_END,
    NOTE_PREVIOUS,
    NOTE_COMBINED_ROWS,
    NOTE_COUNT,
} LetterNote;

/* Borrows everything. */
typedef struct Letter {
    LogRecord record;
    const LogHeader *headers; /* The record's own. */
    size_t header_count;
    const char *notes[NOTE_COUNT]; /* NULL where there is none. */
} Letter;

/* Copies it all into the arena. Any record is a letter, if only one with no notes. */
Letter letter_read(const LogRecord *record, const LogHeader *headers, size_t header_count,
                   Arena *arena);

/* Puts a copy of this record and its headers in place of the letter's own. */
void letter_set_record(Letter *letter, const LogRecord *record, const LogHeader *headers,
                       size_t header_count, Arena *arena);

/* The record's own headers and then the notes. They borrow from the letter. */
const LogHeader *letter_headers(const Letter *letter, Arena *arena, size_t *count);

void letter_set_number(Letter *letter, LetterNote note, int64_t number, Arena *arena);

/* `fallback` if the note is missing, or is not a number. */
int64_t letter_number(const Letter *letter, LetterNote note, int64_t fallback);

/* Never 0, and the same in every release. */
uint32_t letter_hash(Bytes bytes);
