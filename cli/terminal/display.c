#include "cli/terminal/display.h"

#include <unicode/uchar.h>

#include "base/utf8.h"

enum {
    DELETE = 0x7F,
    SOFT_HYPHEN = 0xAD,
};

static void escape(Buffer *out, Bytes text, bool keeps_lines)
{
    while (text.length > 0) {
        uint32_t character = 0;
        size_t length = utf8_decode(text, &character);
        if (length > 0 && (!utf8_is_control(character) || (keeps_lines && character == '\n')))
            buffer_append(out, text.data, length);
        else if (length > 1 || character == DELETE) /* As JSON would have it. */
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
    if (character <= SOFT_HYPHEN)
        return 1;
    int syllable_part = u_getIntPropertyValue(character, UCHAR_HANGUL_SYLLABLE_TYPE);
    if (syllable_part == U_HST_VOWEL_JAMO || syllable_part == U_HST_TRAILING_JAMO)
        return 0;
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

Bytes display_prefix(Bytes text, size_t width)
{
    size_t taken = 0;
    uint32_t character = 0;
    for (size_t length; (length = utf8_decode(bytes_after(text, taken), &character)) > 0;) {
        size_t needed = character_width((UChar32)character);
        if (needed > width || character == '\n')
            break;
        width -= needed;
        taken += length;
    }
    return (Bytes){text.data, taken};
}

/* Where a line that may run up to `end` is best broken. */
static size_t find_break(Bytes text, size_t end)
{
    for (size_t at = end; at > end / 3; at--) {
        if (text.data[at] == ' ' && text.data[at - 1] != ' ')
            return at;
    }
    for (size_t at = end; at > end / 2; at--) {
        if (strchr(",_-./", text.data[at - 1]) != NULL)
            return at;
    }
    return end;
}

Bytes display_take_line(Bytes *text, size_t width)
{
    Bytes line = display_prefix(*text, width);
    bool is_broken = line.length < text->length && text->data[line.length] != '\n';
    uint32_t character = 0;
    if (is_broken)
        line.length =
            line.length > 0 ? find_break(*text, line.length) : utf8_decode(*text, &character);
    *text = bytes_after(*text, line.length);
    if (text->length > 0 && (text->data[0] == ' ' || text->data[0] == '\n'))
        *text = bytes_after(*text, 1);
    return line;
}

void display_repeat(Buffer *out, char character, size_t count)
{
    memset(buffer_reserve(out, count), character, count);
    out->length += count;
}
