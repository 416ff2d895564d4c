#include "cli/terminal/csv.h"

#include "base/text_number.h"
#include "base/utf8.h"
#include "cli/terminal/display.h"

static bool looks_like_formula(Bytes text)
{
    /* Spreadsheets for East Asia take the full-width signs too. */
    static const uint32_t signs[] = {'=', '+', '-', '@', 0xFF1D, 0xFF0B, 0xFF0D, 0xFF20};
    double number;
    if (text.length == 0 || text_double_parse(text, &number))
        return false;
    if (text.data[0] == '\t' || text.data[0] == '\r')
        return true;
    while (text.length > 0 && (uint8_t)text.data[0] <= ' ')
        text = bytes_after(text, 1);
    uint32_t first = 0;
    bool is_formula = false;
    for (size_t i = 0; i < COUNT_OF(signs) && utf8_decode(text, &first) > 0; i++)
        is_formula = is_formula || first == signs[i];
    return is_formula;
}

static void append_cell(Buffer *out, Bytes text)
{
    bool quoted = text.length == 0;
    for (size_t i = 0; i < text.length && !quoted; i++)
        quoted = (uint8_t)text.data[i] < ' ' || strchr(",;\"", text.data[i]) != NULL;
    buffer_append_text(out, quoted ? "\"" : "");
    buffer_append_text(out, looks_like_formula(text) ? "'" : "");
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '"')
            buffer_append_byte(out, '"');
        buffer_append_byte(out, (uint8_t)text.data[i]);
    }
    buffer_append_text(out, quoted ? "\"" : "");
}

void csv_append_cell(Buffer *out, Bytes text, bool is_for_terminal)
{
    if (text.data == NULL)
        return;
    Buffer escaped = {0};
    if (is_for_terminal)
        display_escape(&escaped, text);
    append_cell(out, is_for_terminal ? buffer_bytes(&escaped) : text);
    buffer_free(&escaped);
}
