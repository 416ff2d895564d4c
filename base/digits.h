/* digits.h: writes an integer's decimal digits, eight at a time, where the caller has made room. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum {
    DIGITS_ROOM = 25 /* A sign, and three groups of eight, which hold any 64-bit number. */
};

#define DIGITS_GROUP UINT64_C(100000000)
#define DIGITS_ASCII_ZEROS UINT64_C(0x3030303030303030)

/* The eight digits of a number below DIGITS_GROUP, one in each byte, the first in the lowest. Each
 * step splits every lane of the word in two, dividing by multiplication. */
static inline uint64_t digits_spread(uint64_t number)
{
    uint64_t fours = number / 10000 | (number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    return tens | (pairs - 10 * tens) << 8;
}

static inline void digits_store(char *out, uint64_t digits)
{
    uint64_t text = htole64(digits | DIGITS_ASCII_ZEROS);
    memcpy(out, &text, sizeof text);
}

/* Each writer returns the end of its digits. */
static inline char *digits_write_group(char *out, uint64_t number)
{
    digits_store(out, digits_spread(number));
    return out + 8;
}

static inline char *digits_write_first_group(char *out, uint64_t number)
{
    uint64_t digits = digits_spread(number);
    int leading_zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    digits_store(out, digits >> (8 * leading_zeros));
    return out + 8 - leading_zeros;
}

static inline char *digits_write(char *out, uint64_t number)
{
    if (number < DIGITS_GROUP)
        return digits_write_first_group(out, number);
    uint64_t upper = number / DIGITS_GROUP;
    if (upper < DIGITS_GROUP)
        out = digits_write_first_group(out, upper);
    else
        out = digits_write_group(digits_write_first_group(out, upper / DIGITS_GROUP),
                                 upper % DIGITS_GROUP);
    return digits_write_group(out, number % DIGITS_GROUP);
}

static inline char *digits_write_signed(char *out, int64_t number)
{
    *out = '-';
    uint64_t magnitude = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    return digits_write(out + (number < 0), magnitude);
}
