#include "runtime/functions/text.h"

#include <strings.h>

Bytes text_first_units(Bytes text, size_t count, bool is_string)
{
    if (count >= text.length)
        return text;
    if (!is_string)
        return (Bytes){text.data, count};
    Bytes rest = text;
    for (; count > 0 && rest.length > 0; count--)
        text_take_character(&rest);
    return (Bytes){text.data, text.length - rest.length};
}

uint32_t text_take_character(Bytes *text)
{
    uint32_t code_point = (uint8_t)text->data[0];
    size_t length = code_point < 0x80 ? 1 : utf8_decode(*text, &code_point);
    *text = bytes_after(*text, length > 0 ? length : 1);
    return code_point;
}

void text_append_character(Buffer *out, uint32_t code_point)
{
    out->length += utf8_encode(code_point, buffer_reserve(out, UTF8_MAX_BYTES));
}

void text_append_repaired(Buffer *out, Bytes bytes)
{
    while (bytes.length > 0) {
        size_t valid_length = utf8_valid_length(bytes);
        buffer_append(out, bytes.data, valid_length);
        if (valid_length == bytes.length)
            return;
        buffer_append_text(out, "\uFFFD");
        bytes = bytes_after(bytes, valid_length + 1);
    }
}

const char *text_find(Bytes text, Bytes part)
{
    if (part.length == 0)
        return text.data;
    return text.length >= part.length ? memmem(text.data, text.length, part.data, part.length)
                                      : NULL;
}

Bytes text_take_until(Bytes *text, Bytes delimiter)
{
    Bytes whole = *text;
    const char *found = text_find(whole, delimiter);
    if (found == NULL) {
        *text = BYTES_ABSENT;
        return whole;
    }
    Bytes before = {whole.data, (size_t)(found - whole.data)};
    *text = bytes_after(whole, before.length + delimiter.length);
    return before;
}

bool text_equal_ignoring_case(Bytes text, const char *ascii)
{
    return text.length == strlen(ascii) && strncasecmp(text.data, ascii, text.length) == 0;
}

int text_hex_digit(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    int letter = (digit | ('a' - 'A')) - 'a';
    return letter >= 0 && letter < 6 ? 10 + letter : -1;
}
