/* input.h: a window on the text being loaded, which moves on as rows are taken from it. */
#pragma once

#include "base/text_reader.h"

/* Called before each read, and several times a second while a pipe has nothing to give. A failure
 * ends the reading. */
typedef Status InputWatcher(void *context, int64_t idle_ms, Error *err);

typedef struct Input {
    TextReader *reader; /* Borrowed. */
    InputWatcher *watch;
    void *context;
    bool keeps_start; /* Lets a pipe be rewound, by holding all that is read. */
    Buffer text;
    size_t taken_bytes;
    int64_t lines_taken;
} Input;

/* What is read and not yet taken. input_more moves it. */
static inline Bytes input_rest(const Input *input)
{
    return bytes_after(buffer_bytes(&input->text), input->taken_bytes);
}

/* Whether the rest is all that there will be. */
static inline bool input_has_ended(const Input *input)
{
    return text_reader_has_ended(input->reader);
}

/* The number of the line that the rest starts on. */
static inline int64_t input_line_number(const Input *input)
{
    return input->lines_taken + 1;
}

/* Lengthens the rest. Fails if it is already longer than any row may be. */
Status input_more(Input *input, Error *err);
void input_take(Input *input, size_t length);

/* The line that starts `offset` bytes into the rest, with its LF if it has one. Empty at the end.
 */
Status input_peek_line(Input *input, size_t offset, Bytes *line, Error *err);

/* Finds the first byte at or after *offset that is not white space. *byte is -1 at the end. */
Status input_peek_mark(Input *input, size_t *offset, int *byte, Error *err);

/* Fails unless the text, which starts the rest, is UTF-8 with no NUL. */
Status input_check_encoding(const Input *input, Bytes text, Error *err);

Status input_rewind(Input *input, Error *err);
