/* Reading decimals. Digits are counted before any is converted, so no text is costly to refuse. */
#include "base/decimal.h"
#include "base/text_number.h"
#include "base/utf8.h"

/* As many as always fit 64 bits. */
enum {
    CHUNK_DIGITS = 18
};

/* Far enough that no text which fits in memory can bring the number back into range. */
#define EXPONENT_LIMIT (INT64_C(1) << 48)

/* A number as written: its digits, without leading zeros, times 10^exponent. */
typedef struct Numeral {
    bool negative;
    Bytes whole;
    Bytes fraction;
    int64_t digit_count;
    int64_t exponent;
} Numeral;

static bool take_byte(Bytes *text, char wanted)
{
    if (text->length == 0 || text->data[0] != wanted)
        return false;
    *text = bytes_after(*text, 1);
    return true;
}

/* True for a minus. */
static bool take_sign(Bytes *text)
{
    return !take_byte(text, '+') && take_byte(text, '-');
}

static Bytes take_digits(Bytes *text)
{
    Bytes digits = {text->data, 0};
    while (digits.length < text->length && text_is_digit(text->data[digits.length]))
        digits.length++;
    *text = bytes_after(*text, digits.length);
    return digits;
}

static bool take_exponent(Bytes *text, int64_t *exponent)
{
    *exponent = 0;
    if (!take_byte(text, 'e') && !take_byte(text, 'E'))
        return true;
    bool negative = take_sign(text);
    Bytes digits = take_digits(text);
    for (size_t i = 0; i < digits.length && *exponent < EXPONENT_LIMIT; i++)
        *exponent = *exponent * 10 + (digits.data[i] - '0');
    if (negative)
        *exponent = -*exponent;
    return digits.length > 0;
}

static Bytes without_leading_zeros(Bytes digits)
{
    while (digits.length > 0 && digits.data[0] == '0')
        digits = bytes_after(digits, 1);
    return digits;
}

static bool numeral_read(Bytes text, Numeral *numeral)
{
    if (text.length == 0)
        return false;
    numeral->negative = take_sign(&text);
    Bytes whole = take_digits(&text);
    Bytes fraction = take_byte(&text, '.') ? take_digits(&text) : (Bytes){text.data, 0};
    if (whole.length + fraction.length == 0 || !take_exponent(&text, &numeral->exponent) ||
        text.length > 0)
        return false;

    numeral->exponent -= (int64_t)fraction.length;
    numeral->whole = without_leading_zeros(whole);
    numeral->fraction = numeral->whole.length > 0 ? fraction : without_leading_zeros(fraction);
    numeral->digit_count = (int64_t)(numeral->whole.length + numeral->fraction.length);
    return true;
}

/* Zero on either side of those that were written. */
static int numeral_digit(const Numeral *numeral, int64_t index)
{
    if (index < 0 || index >= numeral->digit_count)
        return 0;
    if ((size_t)index < numeral->whole.length)
        return numeral->whole.data[index] - '0';
    return numeral->fraction.data[(size_t)index - numeral->whole.length] - '0';
}

static bool numeral_is_zero_from(const Numeral *numeral, int64_t index)
{
    for (int64_t i = index > 0 ? index : 0; i < numeral->digit_count; i++) {
        if (numeral_digit(numeral, i) != 0)
            return false;
    }
    return true;
}

/* The first `count` digits, rounded half up. */
static Value numeral_value(const Numeral *numeral, int64_t count, Arena *arena)
{
    Value value = value_integer(0);
    for (int64_t start = 0; start <= count; start += CHUNK_DIGITS) {
        bool is_last = start + CHUNK_DIGITS > count;
        int length = is_last ? (int)(count - start) : CHUNK_DIGITS;
        int64_t chunk = 0;
        for (int i = 0; i < length; i++)
            chunk = chunk * 10 + numeral_digit(numeral, start + i);
        chunk += is_last && numeral_digit(numeral, count) >= 5;

        /* Adding the chunk as a fraction moves the earlier digits up to make room for it. */
        Decimal tail = {value_integer(numeral->negative ? -chunk : chunk), length};
        value = start == 0 ? tail.unscaled : decimal_add((Decimal){value, 0}, tail, arena);
    }
    return value;
}

static Status refuse_digits(Bytes text, const Type *type, const char *side, Error *err)
{
    return error_set(err, ERROR_RECORD, "%s has too many digits %s the point for DECIMAL(%d, %d)",
                     utf8_excerpt(text).text, side, type->precision, type->scale);
}

Status decimal_parse(Bytes text, const Type *type, DecimalRounding rounding, Arena *arena,
                     Value *value, Error *err)
{
    Numeral numeral;
    if (!numeral_read(text, &numeral))
        return error_set(err, ERROR_RECORD, "the text is not a decimal number");

    int64_t kept =
        numeral.digit_count > 0 ? numeral.digit_count + numeral.exponent + type->scale : 0;
    if (kept > type->precision)
        return refuse_digits(text, type, "before", err);
    if (rounding == DECIMAL_EXACT && !numeral_is_zero_from(&numeral, kept))
        return refuse_digits(text, type, "after", err);

    *value = numeral_value(&numeral, kept, arena);
    /* Rounding up can add a digit. */
    if (kept == type->precision && rounding == DECIMAL_HALF_UP)
        return decimal_convert((Decimal){*value, type->scale}, type, rounding, arena, value, err);
    return STATUS_OK;
}

const Type *decimal_type_of_text(Bytes text, Arena *arena)
{
    Numeral numeral;
    if (!numeral_read(text, &numeral))
        return NULL;
    int64_t scale = numeral.exponent < 0 ? -numeral.exponent : 0;
    int64_t whole_digits = numeral.digit_count > 0 ? numeral.digit_count + numeral.exponent : 0;
    int64_t precision = (whole_digits > 1 ? whole_digits : 1) + scale;
    if (precision > DECIMAL_MAX_PRECISION)
        return NULL;
    return type_decimal(arena, (int)precision, (int)scale);
}
