/* decimal.h: exact DECIMAL values of any precision (see value.h for the representation). Those
 * that fit 64 bits never leave machine arithmetic; wider ones live in the arena.
 *
 * An INT or BIGINT value is also a decimal of scale 0. No argument may be NULL. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/value.h"

/* The most digits that a DECIMAL type may have. It bounds the work that one value can cause. */
enum {
    DECIMAL_MAX_PRECISION = 1000
};

typedef enum DecimalRounding {
    DECIMAL_EXACT, /* Dropping a non-zero digit is an error. */
    DECIMAL_HALF_UP,
} DecimalRounding;

/* Reads "-12.50" or "1.25E+3" as a value of `type`. Fails with ERROR_RECORD if the text is no
 * number or does not fit. */
Status decimal_parse(Bytes text, const Type *type, DecimalRounding rounding, Arena *arena,
                     Value *value, Error *err);

/* Plain notation with exactly `scale` fraction digits: "-12.50". */
void decimal_print(Buffer *out, Value value, int scale);

/* The narrowest type that holds the number as it is written, with at least one whole digit. NULL
 * if the text is no number or needs more than DECIMAL_MAX_PRECISION digits. */
const Type *decimal_type_of_text(Bytes text, Arena *arena);

/* A value together with the scale of its type. */
typedef struct Decimal {
    Value unscaled;
    int scale;
} Decimal;

/* Fails with ERROR_RECORD if the number does not fit `type`. */
Status decimal_convert(Decimal number, const Type *type, DecimalRounding rounding, Arena *arena,
                       Value *value, Error *err);

/* The nearest double. */
double decimal_to_double(Decimal number);

/* The low 64 bits of the whole part, as Java's longValue gives them. */
int64_t decimal_to_integer(Decimal number);

int decimal_compare(Decimal a, Decimal b);

static inline bool decimal_is_zero(Value value)
{
    return value.length == 0 && value.integer == 0;
}

/* What the next functions call, unless 64 bits are enough. */
Value decimal_add_any(Decimal a, Decimal b, Arena *arena);
Value decimal_subtract_any(Decimal a, Decimal b, Arena *arena);
Value decimal_multiply_any(Decimal a, Decimal b, Arena *arena);

static inline bool decimals_are_narrow(Decimal a, Decimal b)
{
    return a.unscaled.length == 0 && b.unscaled.length == 0;
}

/* These three give a result at the larger of the two scales. The remainder has the sign of `a`,
 * and needs a `b` that is not zero. */
static inline Value decimal_add(Decimal a, Decimal b, Arena *arena)
{
    int64_t sum;
    if (decimals_are_narrow(a, b) && a.scale == b.scale &&
        !__builtin_add_overflow(a.unscaled.integer, b.unscaled.integer, &sum))
        return value_integer(sum);
    return decimal_add_any(a, b, arena);
}

static inline Value decimal_subtract(Decimal a, Decimal b, Arena *arena)
{
    int64_t difference;
    if (decimals_are_narrow(a, b) && a.scale == b.scale &&
        !__builtin_sub_overflow(a.unscaled.integer, b.unscaled.integer, &difference))
        return value_integer(difference);
    return decimal_subtract_any(a, b, arena);
}

Value decimal_remainder(Decimal a, Decimal b, Arena *arena);

/* At the sum of the two scales. */
static inline Value decimal_multiply(Decimal a, Decimal b, Arena *arena)
{
    int64_t product;
    if (decimals_are_narrow(a, b) &&
        !__builtin_mul_overflow(a.unscaled.integer, b.unscaled.integer, &product))
        return value_integer(product);
    return decimal_multiply_any(a, b, arena);
}

/* Rounded half up to `scale`, which is at least that of `a`. `b` must not be zero. */
Value decimal_divide(Decimal a, Decimal b, int scale, Arena *arena);

typedef enum DecimalDirection {
    DECIMAL_TOWARD_ZERO,
    DECIMAL_DOWNWARD,
    DECIMAL_UPWARD,
    DECIMAL_TO_NEAREST, /* A tie goes upward, so -1.5 becomes -1. */
} DecimalDirection;

/* Rounds to `places` digits after the point, or to tens, hundreds and so on if it is negative. The
 * result keeps the number's scale. `places` is no less than -DECIMAL_MAX_PRECISION - 1. */
Value decimal_round(Decimal number, int places, DecimalDirection direction, Arena *arena);

/* -1, 0 or 1. */
static inline int decimal_sign(Value value)
{
    if (value.length == 0)
        return (value.integer > 0) - (value.integer < 0);
    return (uint8_t)value.data[0] >> 7 != 0 ? -1 : 1;
}
