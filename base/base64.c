#include "base/base64.h"

#include <stdint.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(Buffer *out, Bytes bytes)
{
    size_t length = (bytes.length + 2) / 3 * 4;
    char *text = buffer_reserve(out, length);
    for (size_t i = 0; i < bytes.length; i += 3) {
        size_t count = bytes.length - i;
        uint32_t group = 0;
        for (size_t j = 0; j < 3; j++)
            group = group << 8 | (j < count ? (uint8_t)bytes.data[i + j] : 0);
        for (size_t j = 0; j < 4; j++)
            *text++ = (char)(j <= count ? alphabet[group >> (18 - 6 * j) & 0x3F] : '=');
    }
    out->length += length;
}

/* -1 for what is not in the alphabet. */
static int digit_value(char digit)
{
    if (digit >= 'A' && digit <= 'Z')
        return digit - 'A';
    if (digit >= 'a' && digit <= 'z')
        return digit - 'a' + 26;
    if (digit >= '0' && digit <= '9')
        return digit - '0' + 52;
    return digit == '+' ? 62 : digit == '/' ? 63 : -1;
}

bool base64_decode(Bytes text, Arena *arena, Bytes *bytes)
{
    char *start = arena_allocate(arena, text.length / 4 * 3 + 3);
    char *end = start;
    uint32_t bits = 0;
    size_t digits = 0;
    size_t padding = 0;
    for (size_t i = 0; i < text.length; i++) {
        int value = digit_value(text.data[i]);
        if (value >= 0 && padding == 0) {
            bits = bits << 6 | (uint32_t)value;
            size_t place = digits++ % 4;
            if (place > 0) /* Every digit of a group but the first completes a byte. */
                *end++ = (char)(bits >> (6 - 2 * place));
        } else if (text.data[i] == '=') {
            padding++;
        } else if (text.data[i] != '\r' && text.data[i] != '\n') {
            return false;
        }
    }
    *bytes = (Bytes){start, (size_t)(end - start)};
    return digits % 4 != 1 && (padding == 0 || padding == (4 - digits % 4) % 4);
}
