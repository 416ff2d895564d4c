#include "base/text_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 65536,
    LONGEST_MARK_BYTES = 4,
    PIVOT_UNITS = 1024,
};

typedef enum LineEnds {
    LINE_ENDS_UNKNOWN,
    LINE_ENDS_LF,
    LINE_ENDS_CR, /* Alone, or before LF. */
} LineEnds;

/* What starts afresh at a rewind. */
typedef struct Pass {
    int64_t position_bytes;
    bool has_begun;
    bool has_ended;
    LineEnds line_ends;
    bool follows_cr;
    UConverter *decoder; /* NULL for UTF-8. */
    UConverter *encoder;
    UChar pivot[PIVOT_UNITS];
    UChar *pivot_source;
    UChar *pivot_target;
} Pass;

struct TextReader {
    const char *name;
    const char *encoding;
    int descriptor;
    bool owns_descriptor;
    off_t start;
    int64_t size_bytes;
    Pass pass;
    char piece[PIECE_BYTES];
};

static Status read_failure(const char *name, Error *err)
{
    return error_set(err, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_INTERNAL, "cannot read %s: %s",
                     name, strerror(errno));
}

Status text_reader_open(const char *path, const char *encoding, TextReader **reader, Error *err)
{
    bool is_named = strcmp(path, "-") != 0;
    int descriptor = is_named ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (descriptor < 0)
        return read_failure(path, err);
    TextReader *opened = MEMORY_NEW(TextReader);
    opened->name = is_named ? path : "standard input";
    opened->encoding = encoding;
    opened->descriptor = descriptor;
    opened->owns_descriptor = is_named;
    opened->start = lseek(descriptor, 0, SEEK_CUR);
    struct stat info;
    bool is_regular = fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) && opened->start >= 0;
    opened->size_bytes = is_regular ? info.st_size - opened->start : -1;
    *reader = opened;
    return STATUS_OK;
}

static void end_pass(Pass *pass)
{
    ucnv_close(pass->decoder);
    ucnv_close(pass->encoder);
    *pass = (Pass){0};
}

void text_reader_close(TextReader *reader)
{
    end_pass(&reader->pass);
    if (reader->owns_descriptor)
        close(reader->descriptor);
    free(reader);
}

static Status read_piece(TextReader *reader, Bytes *piece, Error *err)
{
    Pass *pass = &reader->pass;
    size_t least_bytes = pass->has_begun ? 1 : LONGEST_MARK_BYTES;
    *piece = (Bytes){reader->piece, 0};
    while (piece->length < least_bytes && !pass->has_ended) {
        ssize_t count =
            read(reader->descriptor, reader->piece + piece->length, PIECE_BYTES - piece->length);
        if (count < 0)
            return read_failure(reader->name, err);
        piece->length += (size_t)count;
        pass->has_ended = count == 0;
    }
    pass->position_bytes += (int64_t)piece->length;
    return STATUS_OK;
}

/* Takes the byte order mark off the first piece. */
static Status choose_encoding(TextReader *reader, Bytes *piece, Error *err)
{
    Pass *pass = &reader->pass;
    UErrorCode code = U_ZERO_ERROR;
    int32_t mark_bytes = 0;
    const char *encoding =
        ucnv_detectUnicodeSignature(piece->data, (int32_t)piece->length, &mark_bytes, &code);
    if (encoding == NULL || strcmp(encoding, "UTF-7") == 0) /* Its mark is plain text: "+/v8". */
        encoding = reader->encoding;
    else
        *piece = bytes_after(*piece, (size_t)mark_bytes);
    pass->has_begun = true;
    if (encoding == NULL || ucnv_compareNames(encoding, "UTF-8") == 0)
        return STATUS_OK;
    pass->decoder = ucnv_open(encoding, &code);
    pass->encoder = ucnv_open("UTF-8", &code);
    ucnv_setToUCallBack(pass->decoder, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &code);
    pass->pivot_source = pass->pivot;
    pass->pivot_target = pass->pivot;
    if (U_SUCCESS(code))
        return STATUS_OK;
    error_fill(err, ERROR_REQUEST, (Span){0}, "there is no encoding named '%s'", encoding);
    return error_hint(err, "Some names are windows-1252, iso-8859-1, shift_jis and utf-16le.");
}

static Status convert(TextReader *reader, Bytes piece, Buffer *text, Error *err)
{
    Pass *pass = &reader->pass;
    const char *source = piece.data;
    const char *source_end = piece.data + piece.length;
    UErrorCode code;
    do {
        code = U_ZERO_ERROR;
        char *target = buffer_reserve(text, PIECE_BYTES);
        ucnv_convertEx(pass->encoder, pass->decoder, &target, target + PIECE_BYTES, &source,
                       source_end, pass->pivot, &pass->pivot_source, &pass->pivot_target,
                       pass->pivot + PIVOT_UNITS, false, (UBool)pass->has_ended, &code);
        text->length = (size_t)(target - text->data);
    } while (code == U_BUFFER_OVERFLOW_ERROR);
    if (U_SUCCESS(code))
        return STATUS_OK;
    code = U_ZERO_ERROR;
    return error_set(err, ERROR_REQUEST, "%s starts as %s, but is not valid at byte %" PRId64,
                     reader->name, ucnv_getName(pass->decoder, &code),
                     pass->position_bytes - (source_end - source));
}

static void unify_line_ends(Pass *pass, Buffer *text, size_t start)
{
    size_t kept = start;
    for (size_t i = start; i < text->length; i++) {
        if (pass->line_ends == LINE_ENDS_LF)
            return; /* Nothing has been changed. */
        char byte = text->data[i];
        if (pass->line_ends == LINE_ENDS_UNKNOWN && (byte == '\r' || byte == '\n'))
            pass->line_ends = byte == '\r' ? LINE_ENDS_CR : LINE_ENDS_LF;
        if (byte != '\n' || !pass->follows_cr)
            text->data[kept++] = (char)(byte == '\r' ? '\n' : byte);
        pass->follows_cr = byte == '\r';
    }
    text->length = kept;
}

Status text_reader_read(TextReader *reader, Buffer *text, Error *err)
{
    Bytes piece;
    TRY(read_piece(reader, &piece, err));
    if (!reader->pass.has_begun)
        TRY(choose_encoding(reader, &piece, err));
    size_t start = text->length;
    if (reader->pass.decoder != NULL)
        TRY(convert(reader, piece, text, err));
    else
        buffer_append_bytes(text, piece);
    unify_line_ends(&reader->pass, text, start);
    return STATUS_OK;
}

bool text_reader_has_ended(const TextReader *reader)
{
    return reader->pass.has_ended;
}

bool text_reader_is_ready(const TextReader *reader, int timeout_ms)
{
    int count = poll(&(struct pollfd){reader->descriptor, POLLIN}, 1, timeout_ms);
    return count > 0 || (count < 0 && errno != EINTR); /* The read reports a failure. */
}

int64_t text_reader_size_bytes(const TextReader *reader)
{
    return reader->size_bytes;
}

int64_t text_reader_position_bytes(const TextReader *reader)
{
    return reader->pass.position_bytes;
}

Status text_reader_rewind(TextReader *reader, Error *err)
{
    end_pass(&reader->pass);
    if (lseek(reader->descriptor, reader->start, SEEK_SET) < 0)
        return read_failure(reader->name, err);
    return STATUS_OK;
}
