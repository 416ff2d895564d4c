/* text_reader.h: reads a text file that a person saved, a piece at a time, as UTF-8 whose lines end
 * in LF. A byte order mark names the encoding and is dropped. If the first line ends in CRLF or CR,
 * every such ending becomes LF. With no mark and no encoding named, the bytes are not checked.
 *
 * Threading: one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef struct TextReader TextReader;

/* "-" is standard input. `encoding` is a name that ICU knows, or NULL. Both are borrowed. */
Status text_reader_open(const char *path, const char *encoding, TextReader **reader, Error *err);
void text_reader_close(TextReader *reader);

/* Waits for the next piece and appends it. It may be empty, or end inside a character. */
Status text_reader_read(TextReader *reader, Buffer *text, Error *err);
bool text_reader_has_ended(const TextReader *reader);

/* Whether a read would not wait. This waits up to `timeout_ms` for that, or until a signal. */
bool text_reader_is_ready(const TextReader *reader, int timeout_ms);

/* The size of a regular file, or -1 for a pipe or the like. */
int64_t text_reader_size_bytes(const TextReader *reader);
int64_t text_reader_position_bytes(const TextReader *reader);

/* Starts a regular file again. */
Status text_reader_rewind(TextReader *reader, Error *err);
