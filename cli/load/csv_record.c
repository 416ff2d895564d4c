#include "cli/load/csv_record.h"

#include "cli/load/spelling.h"

static Bytes take_plain(Bytes *text, char delimiter)
{
    size_t length = 0;
    while (length < text->length && text->data[length] != delimiter && text->data[length] != '\n')
        length++;
    Bytes plain = {text->data, length};
    *text = bytes_after(*text, length);
    return spelling_trim(plain);
}

static Bytes undouble_quotes(Bytes text, Arena *arena)
{
    char *copy = arena_allocate(arena, text.length);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i += text.data[i] == '"' ? 2 : 1)
        copy[length++] = text.data[i];
    return (Bytes){copy, length};
}

/* The text starts just inside the opening quote. */
static Bytes take_quoted(CsvRecord *record, Bytes *text)
{
    Bytes inside = *text;
    for (bool has_doubled = false;; has_doubled = true) {
        const char *quote = memchr(text->data, '"', text->length);
        if (quote == NULL) {
            record->is_unclosed = true;
            *text = bytes_after(*text, text->length);
            return inside;
        }
        *text = bytes_after(*text, (size_t)(quote + 1 - text->data));
        if (text->length == 0 || text->data[0] != '"') {
            inside.length = (size_t)(quote - inside.data);
            return has_doubled ? undouble_quotes(inside, &record->unescaped) : inside;
        }
        *text = bytes_after(*text, 1);
    }
}

static CsvCell take_cell(CsvRecord *record, Bytes *text, CsvDialect dialect)
{
    const char *end = text->data + text->length;
    Bytes plain = take_plain(text, dialect.delimiter);
    if (!dialect.has_quotes || plain.length == 0 || plain.data[0] != '"')
        return (CsvCell){plain, false};
    *text = (Bytes){plain.data + 1, (size_t)(end - plain.data - 1)};
    Bytes inside = take_quoted(record, text);
    if (take_plain(text, dialect.delimiter).length > 0)
        record->has_stray_text = true;
    return (CsvCell){inside, true};
}

bool csv_record_split(CsvRecord *record, Bytes text, CsvDialect dialect)
{
    arena_reset(&record->unescaped);
    record->cells.count = 0;
    record->is_unclosed = false;
    record->has_stray_text = false;
    for (Bytes rest = text;; rest = bytes_after(rest, 1)) {
        VECTOR_PUSH(&record->cells, take_cell(record, &rest, dialect));
        if (rest.length == 0 || rest.data[0] == '\n') {
            record->length = text.length - rest.length + (rest.length > 0);
            return rest.length > 0;
        }
    }
}

void csv_record_free(CsvRecord *record)
{
    VECTOR_FREE(&record->cells);
    arena_free(&record->unescaped);
}
