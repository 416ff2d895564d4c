#include "cli/terminal/display.h"

#include <unicode/uchar.h>

#include "base/utf8.h"

static bool is_unsafe(uint32_t character)
{
    return u_charType((UChar32)character) == U_CONTROL_CHAR ||
           u_hasBinaryProperty((UChar32)character, UCHAR_BIDI_CONTROL);
}

static void escape(Buffer *out, Bytes text, bool keeps_lines)
{
    while (text.length > 0) {
        uint32_t character = 0;
        size_t length = utf8_decode(text, &character);
        if (length > 0 && (!is_unsafe(character) || (keeps_lines && character == '\n')))
            buffer_append(out, text.data, length);
        else if (length > 1)
            buffer_append_format(out, "\\u%04X", character);
        else if (text.data[0] == '\n')
            buffer_append_text(out, "\\n");
        else if (text.data[0] == '\r')
            buffer_append_text(out, "\\r");
        else if (text.data[0] == '\t')
            buffer_append_text(out, "\\t");
        else
            buffer_append_format(out, "\\x%02X", (uint8_t)text.data[0]);
        text = bytes_after(text, length > 0 ? length : 1);
    }
}

void display_escape(Buffer *out, Bytes text)
{
    escape(out, text, false);
}

void display_escape_lines(Buffer *out, Bytes text)
{
    escape(out, text, true);
}

static size_t character_width(UChar32 character)
{
    int category = (uint8_t)u_charType(character);
    if (category == U_NON_SPACING_MARK || category == U_ENCLOSING_MARK || category == U_FORMAT_CHAR)
        return 0;
    int breadth = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    return breadth == U_EA_WIDE || breadth == U_EA_FULLWIDTH ? 2 : 1;
}

size_t display_width(Bytes text)
{
    size_t width = 0;
    uint32_t character = 0;
    for (size_t length; (length = utf8_decode(text, &character)) > 0;) {
        width += character_width((UChar32)character);
        text = bytes_after(text, length);
    }
    return width;
}

void display_repeat(Buffer *out, char character, size_t count)
{
    memset(buffer_reserve(out, count), character, count);
    out->length += count;
}
