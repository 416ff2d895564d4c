/* quick.h: the decoder's short cuts for values as programs usually write them. Each reads one
 * value at `at`, which is before `end`, and returns where it stops. For anything unusual or wrong
 * it returns NULL and leaves the judgement to the scanner, so it must accept nothing that the
 * scanner would refuse or read differently. */
#pragma once

#include "base/text_number.h"
#include "base/value.h"
#include "runtime/formats/field.h"
#include "runtime/formats/json/scanner.h"

/* The decoder's loop keeps its state in registers only if these become part of it. */
#define JSON_QUICK static inline __attribute__((always_inline))

enum {
    JSON_QUICK_INTEGER_DIGITS = 18, /* So many cannot overflow. */
    JSON_QUICK_DOUBLE_DIGITS = 15,  /* So many are exact in a double. */
};

JSON_QUICK int64_t json_quick_power_of_ten(ptrdiff_t exponent)
{
    static const int64_t powers[JSON_QUICK_DOUBLE_DIGITS + 1] = {1,
                                                                 10,
                                                                 100,
                                                                 1000,
                                                                 10000,
                                                                 100000,
                                                                 1000000,
                                                                 10000000,
                                                                 100000000,
                                                                 1000000000,
                                                                 10000000000,
                                                                 100000000000,
                                                                 1000000000000,
                                                                 10000000000000,
                                                                 100000000000000,
                                                                 1000000000000000};
    return powers[exponent];
}

/* The number whose eight digits are the bytes of `word`, the first in the lowest. */
JSON_QUICK uint64_t json_quick_join_digits(uint64_t word)
{
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    return (word * 10000 + (word >> 32)) & UINT32_MAX;
}

/* Appends a run of digits to *number, which wraps round if they are too many. */
JSON_QUICK const char *json_quick_digits(const char *at, const char *end, uint64_t *number)
{
    for (; end - at >= 8; at += 8) {
        uint64_t word = json_load_word(at) ^ JSON_EVERY_BYTE('0');
        uint64_t others = (word | (word + JSON_EVERY_BYTE(0x80 - 10))) & JSON_EVERY_BYTE(0x80);
        if (others != 0) {
            int count = __builtin_ctzll(others) / 8;
            *number = *number * (uint64_t)json_quick_power_of_ten(count) +
                      json_quick_join_digits(word << (56 - 8 * count) << 8);
            return at + count;
        }
        *number = *number * 100000000 + json_quick_join_digits(word);
    }
    for (; at < end && text_is_digit(*at); at++)
        *number = *number * 10 + (uint64_t)(*at - '0');
    return at;
}

/* The digits before any point. Something must follow them. */
JSON_QUICK const char *json_quick_whole(const char *at, const char *end, uint64_t *number)
{
    *number = 0;
    const char *stop = json_quick_digits(at, end, number);
    if (stop == at || stop == end || stop - at > JSON_QUICK_INTEGER_DIGITS)
        return NULL;
    return *at == '0' && stop - at > 1 ? NULL : stop;
}

JSON_QUICK bool json_quick_ends_number(char next)
{
    return next != '.' && (next | 0x20) != 'e';
}

JSON_QUICK const char *json_quick_integer(const char *at, const char *end, FieldRange range,
                                          Value *value)
{
    /* A branch, so that loading the digits need not wait for the sign. */
    bool negative = *at == '-';
    uint64_t magnitude;
    const char *stop = __builtin_expect(negative, false) ? json_quick_whole(at + 1, end, &magnitude)
                                                         : json_quick_whole(at, end, &magnitude);
    if (stop == NULL || !json_quick_ends_number(*stop))
        return NULL;
    int64_t number = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    *value = value_integer(number);
    return number >= range.minimum && number <= range.maximum ? stop : NULL;
}

/* The compiler leaves out the arithmetic. */
JSON_QUICK const char *json_quick_skip_bigint(const char *at, const char *end)
{
    Value unused;
    return json_quick_integer(at, end, (FieldRange){INT64_MIN, INT64_MAX}, &unused);
}

JSON_QUICK const char *json_quick_double(const char *at, const char *end, Value *value)
{
    bool negative = *at == '-';
    const char *start = at + negative;
    uint64_t digits;
    const char *point = json_quick_whole(start, end, &digits);
    if (point == NULL)
        return NULL;
    const char *fraction = point + (*point == '.');
    const char *stop = *point == '.' ? json_quick_digits(fraction, end, &digits) : point;
    if (stop == end || stop[-1] == '.' || !json_quick_ends_number(*stop))
        return NULL;
    ptrdiff_t scale = stop - fraction;
    if (scale > JSON_QUICK_DOUBLE_DIGITS || point - start > JSON_QUICK_DOUBLE_DIGITS - scale)
        return NULL;
    /* Both are exact, so the quotient is rounded once. */
    double number = (double)(int64_t)digits / (double)json_quick_power_of_ten(scale);
    *value = value_double(negative ? -number : number);
    return stop;
}

JSON_QUICK const char *json_quick_string(const char *at, const char *end, Value *value)
{
    if (*at != '"')
        return NULL;
    const char *stop = json_skip_plain(at + 1, end);
    if (stop == end || *stop != '"')
        return NULL;
    *value = value_from_bytes((Bytes){at + 1, (size_t)(stop - at - 1)});
    return stop + 1;
}

JSON_QUICK const char *json_quick_boolean(const char *at, const char *end, Value *value)
{
    if (end - at < 5)
        return NULL;
    bool truth = memcmp(at, "true", 4) == 0;
    *value = value_boolean(truth);
    return truth ? at + 4 : memcmp(at, "false", 5) == 0 ? at + 5 : NULL;
}
