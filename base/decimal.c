/* Each operation first tries 128-bit machine arithmetic, and turns to GMP if that overflows. */
#include "base/decimal.h"

#include <gmp.h>

#include "base/check.h"

typedef __int128 Int128;

_Static_assert(sizeof(long) == sizeof(int64_t), "GMP's long must hold a 64-bit value");

enum {
    INT64_DIGITS = 18,  /* Any number with this many digits fits. */
    INT128_DIGITS = 38, /* Likewise. */
    QUOTED_TEXT_BYTES = 40,
};

/* Far enough that no text which fits in memory can bring the number back into range. */
#define EXPONENT_LIMIT (INT64_C(1) << 48)

static Int128 power_of_ten(int exponent)
{
    static const int64_t powers[INT64_DIGITS + 1] = {
        1,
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
        1000000000000000,
        10000000000000000,
        100000000000000000,
        1000000000000000000,
    };
    if (exponent <= INT64_DIGITS)
        return powers[exponent];
    return powers[INT64_DIGITS] * power_of_ten(exponent - INT64_DIGITS);
}

static int larger_scale(Decimal a, Decimal b)
{
    return a.scale > b.scale ? a.scale : b.scale;
}

static Int128 small_magnitude(Int128 number)
{
    return number < 0 ? -number : number;
}

/* The value times 10^shift, if that stays below 10^38, where sums and negation are safe. */
static bool small_load(Value value, int shift, Int128 *number)
{
    if (value.length == 0 && shift <= INT64_DIGITS) {
        *number = value.integer * power_of_ten(shift);
        return true;
    }
    if (value.length >= sizeof *number || shift >= INT128_DIGITS)
        return false;

    Int128 loaded = value.length == 0 ? value.integer : -(Int128)((uint8_t)value.data[0] >> 7);
    for (size_t i = 0; i < value.length; i++)
        loaded = loaded * 256 + (uint8_t)value.data[i];
    if (small_magnitude(loaded) >= 8 * power_of_ten(INT128_DIGITS - 1 - shift))
        return false;
    *number = loaded * power_of_ten(shift);
    return true;
}

static Value small_store(Int128 number, Arena *arena)
{
    if (number >= INT64_MIN && number <= INT64_MAX)
        return value_integer((int64_t)number);

    size_t length = sizeof(int64_t) + 1;
    while ((number < 0 ? ~number : number) >> (8 * length - 1) != 0)
        length++;
    uint8_t *bytes = arena_allocate(arena, length);
    for (size_t i = 0; i < length; i++)
        bytes[i] = (uint8_t)((unsigned __int128)number >> (8 * (length - 1 - i)));
    return value_from_bytes((Bytes){(const char *)bytes, length});
}

static Int128 small_divide_half_up(Int128 dividend, Int128 divisor)
{
    Int128 quotient = dividend / divisor;
    if (2 * small_magnitude(dividend % divisor) < small_magnitude(divisor))
        return quotient;
    return (dividend < 0) == (divisor < 0) ? quotient + 1 : quotient - 1;
}

static void big_init_power_of_ten(mpz_t power, int exponent)
{
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, (unsigned long)exponent);
}

/* Initialises `number` to the value times 10^shift. */
static void big_load(mpz_t number, Value value, int shift)
{
    mpz_t factor;
    mpz_init(factor);
    mpz_init(number);
    if (value.length == 0) {
        mpz_set_si(number, value.integer);
    } else {
        mpz_import(number, value.length, 1, 1, 0, 0, value.data);
        mpz_set_ui(factor, (uint8_t)value.data[0] >> 7);
        mpz_mul_2exp(factor, factor, 8 * (mp_bitcnt_t)value.length);
        mpz_sub(number, number, factor);
    }
    mpz_ui_pow_ui(factor, 10, (unsigned long)shift);
    mpz_mul(number, number, factor);
    mpz_clear(factor);
}

static Bytes big_export(mpz_t number, Arena *arena)
{
    bool negative = mpz_sgn(number) < 0;
    if (negative)
        mpz_com(number, number);
    size_t bits = mpz_sizeinbase(number, 2);
    size_t length = bits / 8 + 1;
    uint8_t *bytes = ARENA_ARRAY(arena, uint8_t, length);
    mpz_export(bytes + length - (bits + 7) / 8, NULL, 1, 1, 0, 0, number);
    for (size_t i = 0; negative && i < length; i++)
        bytes[i] = (uint8_t)~bytes[i];
    return (Bytes){(const char *)bytes, length};
}

/* Clears `number`. */
static Value big_store(mpz_t number, Arena *arena)
{
    Value value = mpz_fits_slong_p(number) ? value_integer(mpz_get_si(number))
                                           : value_from_bytes(big_export(number, arena));
    mpz_clear(number);
    return value;
}

/* The quotient may be the dividend, as with GMP's own functions. */
static void big_divide_half_up(mpz_ptr quotient, mpz_srcptr dividend, mpz_srcptr divisor)
{
    bool negative = (mpz_sgn(dividend) < 0) != (mpz_sgn(divisor) < 0);
    mpz_t remainder;
    mpz_init(remainder);
    mpz_tdiv_qr(quotient, remainder, dividend, divisor);
    mpz_mul_2exp(remainder, remainder, 1);
    if (mpz_cmpabs(remainder, divisor) >= 0)
        (negative ? mpz_sub_ui : mpz_add_ui)(quotient, quotient, 1);
    mpz_clear(remainder);
}

typedef void BigOperation(mpz_ptr result, mpz_srcptr a, mpz_srcptr b);

static Value big_apply(BigOperation *operation, Value a, int a_shift, Value b, int b_shift,
                       Arena *arena)
{
    mpz_t left;
    mpz_t right;
    big_load(left, a, a_shift);
    big_load(right, b, b_shift);
    operation(left, left, right);
    mpz_clear(right);
    return big_store(left, arena);
}

static bool small_align(Decimal a, Decimal b, Int128 *left, Int128 *right)
{
    int scale = larger_scale(a, b);
    return small_load(a.unscaled, scale - a.scale, left) &&
           small_load(b.unscaled, scale - b.scale, right);
}

static Value big_apply_aligned(BigOperation *operation, Decimal a, Decimal b, Arena *arena)
{
    int scale = larger_scale(a, b);
    return big_apply(operation, a.unscaled, scale - a.scale, b.unscaled, scale - b.scale, arena);
}

Value decimal_add(Decimal a, Decimal b, Arena *arena)
{
    Int128 left;
    Int128 right;
    if (small_align(a, b, &left, &right))
        return small_store(left + right, arena);
    return big_apply_aligned(mpz_add, a, b, arena);
}

Value decimal_subtract(Decimal a, Decimal b, Arena *arena)
{
    Int128 left;
    Int128 right;
    if (small_align(a, b, &left, &right))
        return small_store(left - right, arena);
    return big_apply_aligned(mpz_sub, a, b, arena);
}

Value decimal_remainder(Decimal a, Decimal b, Arena *arena)
{
    CHECK(!decimal_is_zero(b.unscaled));
    Int128 left;
    Int128 right;
    if (small_align(a, b, &left, &right))
        return small_store(left % right, arena);
    return big_apply_aligned(mpz_tdiv_r, a, b, arena);
}

Value decimal_multiply(Decimal a, Decimal b, Arena *arena)
{
    if (a.unscaled.length == 0 && b.unscaled.length == 0)
        return small_store((Int128)a.unscaled.integer * b.unscaled.integer, arena);
    return big_apply(mpz_mul, a.unscaled, 0, b.unscaled, 0, arena);
}

/* (a * 10^a_shift) / (b * 10^b_shift) */
static Value divide_shifted(Value a, int a_shift, Value b, int b_shift, Arena *arena)
{
    Int128 left;
    Int128 right;
    if (small_load(a, a_shift, &left) && small_load(b, b_shift, &right))
        return small_store(small_divide_half_up(left, right), arena);
    return big_apply(big_divide_half_up, a, a_shift, b, b_shift, arena);
}

Value decimal_divide(Decimal a, Decimal b, int scale, Arena *arena)
{
    CHECK(!decimal_is_zero(b.unscaled) && scale >= a.scale);
    return divide_shifted(a.unscaled, scale - a.scale + b.scale, b.unscaled, 0, arena);
}

int decimal_compare(Decimal a, Decimal b)
{
    Int128 left;
    Int128 right;
    if (small_align(a, b, &left, &right))
        return (left > right) - (left < right);

    mpz_t big_left;
    mpz_t big_right;
    big_load(big_left, a.unscaled, larger_scale(a, b) - a.scale);
    big_load(big_right, b.unscaled, larger_scale(a, b) - b.scale);
    int order = mpz_cmp(big_left, big_right);
    mpz_clears(big_left, big_right, NULL);
    return order;
}

static bool fits_precision(Value value, int precision)
{
    Int128 small;
    if (small_load(value, 0, &small))
        return precision > INT128_DIGITS || small_magnitude(small) < power_of_ten(precision);

    mpz_t number;
    mpz_t limit;
    big_load(number, value, 0);
    big_init_power_of_ten(limit, precision);
    bool fits = mpz_cmpabs(number, limit) < 0;
    mpz_clears(number, limit, NULL);
    return fits;
}

static Status refuse_digits(Bytes text, const Type *type, const char *side, Error *err)
{
    bool cut = text.length > QUOTED_TEXT_BYTES;
    return error_set(err, ERROR_RECORD,
                     "%.*s%s has too many digits %s the point for DECIMAL(%d, %d)",
                     cut ? QUOTED_TEXT_BYTES : (int)text.length, text.data, cut ? "..." : "", side,
                     type->precision, type->scale);
}

static Status refuse_number(Decimal number, const Type *type, const char *side, Error *err)
{
    Buffer text = {0};
    decimal_print(&text, number.unscaled, number.scale);
    (void)refuse_digits(buffer_bytes(&text), type, side, err);
    buffer_free(&text);
    return STATUS_ERROR;
}

Status decimal_convert(Decimal number, const Type *type, DecimalRounding rounding, Arena *arena,
                       Value *value, Error *err)
{
    Decimal result = {number.unscaled, type->scale};
    if (type->scale > number.scale) {
        result.unscaled = decimal_add(number, (Decimal){value_integer(0), type->scale}, arena);
    } else if (type->scale < number.scale) {
        result.unscaled =
            divide_shifted(number.unscaled, 0, value_integer(1), number.scale - type->scale, arena);
        if (rounding == DECIMAL_EXACT && decimal_compare(result, number) != 0)
            return refuse_number(number, type, "after", err);
    }
    if (!fits_precision(result.unscaled, type->precision))
        return refuse_number(number, type, "before", err);
    *value = result.unscaled;
    return STATUS_OK;
}

int64_t decimal_to_integer(Decimal number)
{
    if (number.unscaled.length == 0 && number.scale <= INT64_DIGITS)
        return number.unscaled.integer / (int64_t)power_of_ten(number.scale);

    mpz_t whole;
    mpz_t divisor;
    big_load(whole, number.unscaled, 0);
    big_init_power_of_ten(divisor, number.scale);
    mpz_tdiv_q(whole, whole, divisor);
    mpz_fdiv_r_2exp(whole, whole, 64);
    int64_t low_bits = (int64_t)mpz_get_ui(whole);
    mpz_clears(whole, divisor, NULL);
    return low_bits;
}

double decimal_to_double(Decimal number)
{
    /* Both operands are exact as doubles, so the one division rounds correctly. */
    if (number.unscaled.length == 0 && number.scale <= INT64_DIGITS &&
        small_magnitude(number.unscaled.integer) <= INT64_C(1) << 53)
        return (double)number.unscaled.integer / (double)(int64_t)power_of_ten(number.scale);

    Buffer text = {0};
    decimal_print(&text, number.unscaled, 0);
    buffer_append_format(&text, "e-%d", number.scale);
    double real = strtod(buffer_text(&text), NULL);
    buffer_free(&text);
    return real;
}

static void print_small(Buffer *out, Int128 number)
{
    char digits[INT128_DIGITS + 1];
    char *start = digits + sizeof digits;
    Int128 rest = small_magnitude(number);
    /* 128-bit division is slow, so it serves only for the digits that need it. */
    for (; rest > UINT64_MAX; rest /= 10)
        *--start = (char)('0' + rest % 10);
    uint64_t low = (uint64_t)rest;
    do {
        *--start = (char)('0' + low % 10);
        low /= 10;
    } while (low > 0);
    if (number < 0)
        *--start = '-';
    buffer_append(out, start, (size_t)(digits + sizeof digits - start));
}

static void print_big(Buffer *out, Value value)
{
    mpz_t number;
    big_load(number, value, 0);
    char *start = buffer_reserve(out, mpz_sizeinbase(number, 10) + 2);
    out->length += strlen(mpz_get_str(start, 10, number));
    mpz_clear(number);
}

/* Opens a gap of `count` copies of `filler` at `offset`. */
static void insert_bytes(Buffer *out, size_t offset, char filler, size_t count)
{
    buffer_reserve(out, count);
    memmove(out->data + offset + count, out->data + offset, out->length - offset);
    memset(out->data + offset, filler, count);
    out->length += count;
}

void decimal_print(Buffer *out, Value value, int scale)
{
    size_t start = out->length;
    Int128 small;
    if (small_load(value, 0, &small))
        print_small(out, small);
    else
        print_big(out, value);
    if (scale == 0)
        return;

    start += out->data[start] == '-';
    size_t digit_count = out->length - start;
    if (digit_count <= (size_t)scale)
        insert_bytes(out, start, '0', (size_t)scale + 1 - digit_count);
    insert_bytes(out, out->length - (size_t)scale, '.', 1);
}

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
    while (digits.length < text->length && (uint8_t)(text->data[digits.length] - '0') <= 9)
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
    bool round_up = numeral_digit(numeral, count) >= 5;
    if (count <= INT128_DIGITS) {
        Int128 small = 0;
        for (int64_t i = 0; i < count; i++)
            small = small * 10 + numeral_digit(numeral, i);
        small += round_up;
        return small_store(numeral->negative ? -small : small, arena);
    }

    mpz_t number;
    mpz_init(number);
    for (int64_t i = 0; i < count; i++) {
        mpz_mul_ui(number, number, 10);
        mpz_add_ui(number, number, (unsigned long)numeral_digit(numeral, i));
    }
    mpz_add_ui(number, number, round_up);
    if (numeral->negative)
        mpz_neg(number, number);
    return big_store(number, arena);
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
    if (kept == type->precision && !fits_precision(*value, type->precision))
        return refuse_digits(text, type, "before", err);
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
