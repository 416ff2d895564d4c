#include "base/utf8.h"

#include <unicode/uchar.h>

static bool is_continuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

size_t utf8_decode(Bytes text, uint32_t *code_point)
{
    static const uint32_t least_for_length[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text.length == 0)
        return 0;
    uint8_t first = (uint8_t)text.data[0];
    if (first < 0x80) {
        *code_point = first;
        return 1;
    }
    size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
    if (first < 0xC0 || first > 0xF4 || length > text.length)
        return 0;
    uint32_t result = first & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(text.data[i]))
            return 0;
        result = result << 6 | (text.data[i] & 0x3FU);
    }
    if (result < least_for_length[length] || result > 0x10FFFF ||
        (result >= 0xD800 && result <= 0xDFFF))
        return 0;
    *code_point = result;
    return length;
}

size_t utf8_encode(uint32_t code_point, char *out)
{
    static const uint8_t lead_for_length[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = 1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    for (size_t i = length - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (code_point & 0x3F));
        code_point >>= 6;
    }
    out[0] = (char)(lead_for_length[length] | code_point);
    return length;
}

static size_t ascii_length(Bytes text)
{
    size_t length = 0;
    for (uint64_t word; text.length - length >= sizeof word; length += sizeof word) {
        memcpy(&word, text.data + length, sizeof word);
        if ((word & UINT64_C(0x8080808080808080)) != 0)
            break;
    }
    while (length < text.length && (uint8_t)text.data[length] < 0x80)
        length++;
    return length;
}

size_t utf8_valid_length(Bytes text)
{
    size_t valid = 0;
    while (valid < text.length) {
        valid += ascii_length(bytes_after(text, valid));
        uint32_t code_point;
        size_t length = utf8_decode(bytes_after(text, valid), &code_point);
        if (length == 0)
            break;
        valid += length;
    }
    return valid;
}

size_t utf8_count(Bytes text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += !is_continuation(text.data[i]);
    return count;
}

/* Takes a character or a bad byte off `bytes`, writes up to UTF8_MAX_BYTES and returns their end.
 */
static char *escape_next(Bytes *bytes, char *out)
{
    static const char hex_digits[] = "0123456789ABCDEF";
    uint32_t code_point;
    size_t length = utf8_decode(*bytes, &code_point);
    if (length > 0 && code_point >= ' ' && (code_point < 0x7F || code_point > 0x9F)) {
        out = mempcpy(out, bytes->data, length);
    } else {
        uint8_t byte = (uint8_t)bytes->data[0];
        char escape[] = {'\\', 'x', hex_digits[byte >> 4], hex_digits[byte & 0xF]};
        out = mempcpy(out, escape, sizeof escape);
        length = 1;
    }
    *bytes = bytes_after(*bytes, length);
    return out;
}

Utf8Excerpt utf8_excerpt(Bytes bytes)
{
    Utf8Excerpt excerpt = {0};
    char *end = excerpt.text;
    while (bytes.length > 0 && end < excerpt.text + UTF8_EXCERPT_BYTES)
        end = escape_next(&bytes, end);
    if (bytes.length > 0)
        memcpy(end, "...", sizeof "...");
    return excerpt;
}

void utf8_print_escaped(Buffer *out, Bytes bytes)
{
    while (bytes.length > 0) {
        char *end = buffer_reserve(out, UTF8_MAX_BYTES);
        out->length += (size_t)(escape_next(&bytes, end) - end);
    }
}

bool utf8_is_control(uint32_t code_point)
{
    int category = (uint8_t)u_charType((UChar32)code_point);
    return category == U_CONTROL_CHAR || category == U_LINE_SEPARATOR ||
           category == U_PARAGRAPH_SEPARATOR ||
           u_hasBinaryProperty((UChar32)code_point, UCHAR_BIDI_CONTROL);
}
