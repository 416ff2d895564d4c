#include "base/properties.h"

#include "base/files.h"
#include "base/utf8.h"

#define BLANKS " \t\f"
#define LINE_ENDS "\r\n"

typedef struct PropertiesReader {
    const char *at;
    unsigned line;
    PropertyTaker *take;
    void *context;
} PropertiesReader;

static bool at_line_end(const PropertiesReader *reader)
{
    return *reader->at == '\0' || strchr(LINE_ENDS, *reader->at) != NULL;
}

/* Moves from the end of one line to the first mark on the next. */
static void begin_next_line(PropertiesReader *reader)
{
    reader->at += *reader->at == '\r';
    reader->at += *reader->at == '\n';
    reader->at += strspn(reader->at, BLANKS);
    reader->line++;
}

static Status read_unicode_escape(PropertiesReader *reader, Buffer *out, Error *err)
{
    char digits[5] = "";
    if (strspn(reader->at, "0123456789abcdefABCDEF") >= 4)
        memcpy(digits, reader->at, 4);
    uint32_t code_point = (uint32_t)strtoul(digits, NULL, 16);
    if (code_point == 0 || (code_point >= 0xD800 && code_point <= 0xDFFF)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "\\u is not followed by a character's number");
        return error_hint(err, "Write a backslash as \\\\, and other characters as they are.");
    }
    reader->at += 4;
    out->length += utf8_encode(code_point, buffer_reserve(out, UTF8_MAX_BYTES));
    return STATUS_OK;
}

/* The reader is just past the backslash. */
static Status read_escape(PropertiesReader *reader, Buffer *out, Error *err)
{
    static const char letters[] = "tnrf";
    static const char controls[] = "\t\n\r\f";
    if (at_line_end(reader)) {
        begin_next_line(reader);
        return STATUS_OK;
    }
    char escaped = *reader->at++;
    if (escaped == 'u')
        return read_unicode_escape(reader, out, err);
    const char *letter = strchr(letters, escaped);
    buffer_append(out, letter != NULL ? &controls[letter - letters] : &escaped, 1);
    return STATUS_OK;
}

/* Reads to one of `stops` or the end of the line, and drops unescaped blanks at the end. */
static Status read_text(PropertiesReader *reader, const char *stops, Buffer *out, Error *err)
{
    size_t kept_length = 0;
    out->length = 0;
    while (!at_line_end(reader) && strchr(stops, *reader->at) == NULL) {
        char character = *reader->at++;
        if (character == '\\')
            TRY(read_escape(reader, out, err));
        else
            buffer_append(out, &character, 1);
        if (strchr(BLANKS, character) == NULL)
            kept_length = out->length;
    }
    out->length = kept_length;
    return STATUS_OK;
}

static Status read_property(PropertiesReader *reader, Buffer *name, Buffer *value, Error *err)
{
    TRY(read_text(reader, "=:" BLANKS, name, err));
    reader->at += strspn(reader->at, BLANKS);
    reader->at += *reader->at == '=' || *reader->at == ':';
    reader->at += strspn(reader->at, BLANKS);
    TRY(read_text(reader, "", value, err));
    return reader->take(reader->context, buffer_text(name), buffer_text(value), err);
}

static Status read_properties(PropertiesReader reader, const char *path, Error *err)
{
    reader.at += strspn(reader.at, BLANKS);
    Buffer name = {0};
    Buffer value = {0};
    Status status = STATUS_OK;
    for (; *reader.at != '\0' && status == STATUS_OK; begin_next_line(&reader)) {
        unsigned line = reader.line;
        if (*reader.at == '#' || *reader.at == '!')
            reader.at += strcspn(reader.at, LINE_ENDS);
        else if (!at_line_end(&reader) && read_property(&reader, &name, &value, err) != STATUS_OK)
            status = error_wrap(err, "%s, line %u", path, line);
    }
    buffer_free(&name);
    buffer_free(&value);
    return status;
}

Status properties_read_file(const char *path, PropertyTaker *take, void *context, Error *err)
{
    Buffer text = {0};
    Status status = files_read_text(path, &text, err);
    if (status == STATUS_OK && strlen(buffer_text(&text)) != text.length) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "%s holds NUL bytes", path);
        status = error_hint(err, "Save it as UTF-8 text.");
    }
    if (status == STATUS_OK)
        status =
            read_properties((PropertiesReader){buffer_text(&text), 1, take, context}, path, err);
    buffer_free(&text);
    return status;
}
