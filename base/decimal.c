/* Each operation first tries 128-bit machine arithmetic, and turns to GMP if that overflows. */
#include "base/decimal.h"

#include <gmp.h>
#include <stdio.h>

#include "base/check.h"
#include "base/digits.h"
#include "base/utf8.h"

typedef __int128 Int128;

_Static_assert(sizeof(long) == sizeof(int64_t), "GMP's long must hold a 64-bit value");

enum {
    INT64_DIGITS = 18,  /* Any number with this many digits fits. */
    INT128_DIGITS = 38, /* Likewise. */
};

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

/* The value times 10^shift, if that stays below 8 * 10^37, so that two of them can be added. */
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

Value decimal_add_any(Decimal a, Decimal b, Arena *arena)
{
    Int128 left;
    Int128 right;
    if (small_align(a, b, &left, &right))
        return small_store(left + right, arena);
    return big_apply_aligned(mpz_add, a, b, arena);
}

Value decimal_subtract_any(Decimal a, Decimal b, Arena *arena)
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

Value decimal_multiply_any(Decimal a, Decimal b, Arena *arena)
{
    Int128 left;
    Int128 right;
    Int128 product;
    if (small_load(a.unscaled, 0, &left) && small_load(b.unscaled, 0, &right) &&
        !__builtin_mul_overflow(left, right, &product))
        return small_store(product, arena);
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

static Status refuse_number(Decimal number, const Type *type, const char *side, Error *err)
{
    Buffer text = {0};
    decimal_print(&text, number.unscaled, number.scale);
    error_fill(err, ERROR_RECORD, (Span){0},
               "%s has too many digits %s the point for DECIMAL(%d, %d)",
               utf8_excerpt(buffer_bytes(&text)).text, side, type->precision, type->scale);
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

typedef struct SmallText {
    char room[INT128_DIGITS + 1];
} SmallText;

static Bytes small_format(Int128 number, SmallText *text)
{
    char *end = text->room + sizeof text->room;
    char *start = end;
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
    return (Bytes){start, (size_t)(end - start)};
}

static double small_to_double(Int128 number, int scale)
{
    /* Both operands are exact as doubles, so the one division rounds correctly. */
    if (scale <= INT64_DIGITS && small_magnitude(number) <= INT64_C(1) << 53)
        return (double)(int64_t)number / (double)(int64_t)power_of_ten(scale);

    SmallText room;
    Bytes digits = small_format(number, &room);
    char text[sizeof room + sizeof "e-2147483647"];
    (void)snprintf(text, sizeof text, "%.*se%d", (int)digits.length, digits.data, -scale);
    return strtod(text, NULL);
}

double decimal_to_double(Decimal number)
{
    Int128 small;
    if (small_load(number.unscaled, 0, &small))
        return small_to_double(small, number.scale);

    Buffer text = {0};
    decimal_print(&text, number.unscaled, 0);
    buffer_append_format(&text, "e%d", -number.scale);
    double real = strtod(buffer_text(&text), NULL);
    buffer_free(&text);
    return real;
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

/* The fraction is written with a 1 before it, to keep its zeros, and the point then replaces that.
 */
static void print_narrow(Buffer *out, int64_t number, int scale)
{
    uint64_t magnitude = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    uint64_t unit = (uint64_t)power_of_ten(scale);
    char *start = buffer_reserve(out, 2 * (size_t)DIGITS_ROOM);
    *start = '-';
    char *point = digits_write(start + (number < 0), magnitude / unit);
    char *end = scale > 0 ? digits_write(point, unit + magnitude % unit) : point;
    *point = '.';
    out->length += (size_t)(end - start);
}

void decimal_print(Buffer *out, Value value, int scale)
{
    if (value.length == 0 && scale <= INT64_DIGITS) {
        print_narrow(out, value.integer, scale);
        return;
    }
    size_t start = out->length;
    Int128 small;
    SmallText room;
    if (small_load(value, 0, &small))
        buffer_append_bytes(out, small_format(small, &room));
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

/* How many units to add to a number that lost `dropped` when it was cut toward zero. */
static int rounding_step(Decimal dropped, int places, DecimalDirection direction)
{
    int sign = decimal_sign(dropped.unscaled);
    switch (direction) {
    case DECIMAL_TOWARD_ZERO:
        return 0;
    case DECIMAL_DOWNWARD:
        return -(sign < 0);
    case DECIMAL_UPWARD:
        return sign > 0;
    case DECIMAL_TO_NEAREST:
        if (sign < 0)
            return -(decimal_compare(dropped, (Decimal){value_integer(-5), places + 1}) < 0);
        return decimal_compare(dropped, (Decimal){value_integer(5), places + 1}) >= 0;
    }
    UNREACHABLE();
}

Value decimal_round(Decimal number, int places, DecimalDirection direction, Arena *arena)
{
    if (places >= number.scale)
        return number.unscaled;
    Decimal unit = {value_integer(1), places};
    Decimal dropped = {decimal_remainder(number, unit, arena), number.scale};
    Decimal cut = {decimal_subtract(number, dropped, arena), number.scale};
    Decimal step = {value_integer(rounding_step(dropped, places, direction)), places};
    return decimal_add(cut, step, arena);
}
