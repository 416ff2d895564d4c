#include "base/text_number.h"

#include <gmp.h>
#include <math.h>
#include <pthread.h>

#include "base/check.h"
#include "base/digits.h"

typedef unsigned __int128 Uint128;

enum {
    EXACT_DIGITS = 19,    /* So many digits always fit 64 bits. */
    EXACT_POWER_MAX = 22, /* The largest power of ten that a double holds exactly. */
    FRACTION_BITS = 52,
    POWER_MIN = -292, /* The powers of ten that printing needs. */
    POWER_MAX = 324,
};

void text_integer_print(Buffer *out, int64_t number)
{
    char *start = buffer_reserve(out, DIGITS_ROOM);
    out->length += (size_t)(digits_write_signed(start, number) - start);
}

/* True for a minus. */
static bool take_sign(Bytes *text)
{
    if (text->length == 0 || (text->data[0] != '-' && text->data[0] != '+'))
        return false;
    bool negative = text->data[0] == '-';
    *text = bytes_after(*text, 1);
    return negative;
}

bool text_integer_parse(Bytes text, int64_t minimum, int64_t maximum, int64_t *number)
{
    bool negative = take_sign(&text);
    while (text.length > EXACT_DIGITS && text.data[0] == '0')
        text = bytes_after(text, 1);
    if (text.length == 0 || text.length > EXACT_DIGITS)
        return false;
    uint64_t magnitude = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!text_is_digit(text.data[i]))
            return false;
        magnitude = magnitude * 10 + (uint64_t)(text.data[i] - '0');
    }
    if (magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    int64_t result = (int64_t)(negative ? 0 - magnitude : magnitude);
    if (result < minimum || result > maximum)
        return false;
    *number = result;
    return true;
}

/* significand * 10^exponent */
typedef struct Scientific {
    uint64_t significand;
    int64_t exponent;
} Scientific;

/* The leading 128 bits of each power of ten, rounded up. */
static Uint128 leading_bits[POWER_MAX - POWER_MIN + 1];
static pthread_once_t leading_bits_once = PTHREAD_ONCE_INIT;

static int floor_log2_of_power_of_ten(int power)
{
    return (power * 1741647) >> 19;
}

static void compute_leading_bits(void)
{
    mpz_t above;
    mpz_t below;
    mpz_inits(above, below, NULL);
    for (int power = POWER_MIN; power <= POWER_MAX; power++) {
        int shift = 127 - floor_log2_of_power_of_ten(power);
        mpz_ui_pow_ui(above, 10, power > 0 ? power : 0);
        mpz_ui_pow_ui(below, 10, power < 0 ? -power : 0);
        mpz_mul_2exp(above, above, shift > 0 ? shift : 0);
        mpz_mul_2exp(below, below, shift < 0 ? -shift : 0);
        mpz_cdiv_q(above, above, below);
        CHECK(mpz_sizeinbase(above, 2) == 128);
        mpz_export(&leading_bits[power - POWER_MIN], NULL, 1, sizeof(Uint128), 0, 0, above);
    }
    mpz_clears(above, below, NULL);
}

/* The top 64 bits of the product, made odd if what was dropped is not zero. */
static uint64_t multiply_to_odd(Uint128 power, uint64_t factor)
{
    Uint128 product = (power >> 64) * factor + ((Uint128)(uint64_t)power * factor >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* Giulietti's Schubfach method, for mantissa * 2^binary_exponent. Scaled by the right power of ten,
 * the reals that round to the double hold at least one integer and at most one multiple of ten.
 * The bounds are kept in quarters. */
static Scientific shortest_in_interval(uint64_t mantissa, int binary_exponent, bool lopsided)
{
    CHECK(pthread_once(&leading_bits_once, compute_leading_bits) == 0);
    int exponent = (binary_exponent * 1262611 - (lopsided ? 524031 : 0)) >> 22;
    int shift = binary_exponent + floor_log2_of_power_of_ten(-exponent) + 1;
    Uint128 power = leading_bits[-exponent - POWER_MIN];
    uint64_t open = mantissa & 1; /* Ties round to even, so an odd double lacks its bounds. */
    uint64_t lower = multiply_to_odd(power, (4 * mantissa - 2 + lopsided) << shift) + open;
    uint64_t exact = multiply_to_odd(power, 4 * mantissa << shift);
    uint64_t upper = multiply_to_odd(power, (4 * mantissa + 2) << shift) - open;

    uint64_t below = exact / 4;
    uint64_t tens = below / 10;
    bool down_fits = lower <= 40 * tens;
    bool up_fits = 40 * tens + 40 <= upper;
    if (tens >= 10 && down_fits != up_fits) /* Java always has room for two digits. */
        return (Scientific){tens + up_fits, exponent + 1};
    down_fits = lower <= 4 * below;
    up_fits = 4 * below + 4 <= upper;
    if (down_fits != up_fits)
        return (Scientific){below + up_fits, exponent};
    return (Scientific){below + (exact + (below & 1) > 4 * below + 2), exponent};
}

/* For a finite number above zero. The significand ends in no zero. */
static Scientific shortest_decimal(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    if (bits <= 2) /* The method finds only one digit of these two. */
        return (Scientific){bits == 1 ? 49 : 99, -325};
    uint64_t hidden_bit = UINT64_C(1) << FRACTION_BITS;
    uint64_t fraction = bits & (hidden_bit - 1);
    int biased = (int)(bits >> FRACTION_BITS);
    Scientific result = biased == 0 ? shortest_in_interval(fraction, -1074, false)
                                    : shortest_in_interval(fraction | hidden_bit, biased - 1075,
                                                           fraction == 0 && biased > 1);
    for (; result.significand % 10000 == 0; result.significand /= 10000)
        result.exponent += 4;
    for (; result.significand % 10 == 0; result.significand /= 10)
        result.exponent++;
    return result;
}

/* With `whole` of the digits before the point, padded so that each side has a digit. */
static void print_with_point(Buffer *out, Bytes digits, int64_t whole)
{
    if (whole <= 0) {
        buffer_append(out, "0.00", (size_t)(2 - whole));
        buffer_append_bytes(out, digits);
    } else if ((size_t)whole < digits.length) {
        buffer_append(out, digits.data, (size_t)whole);
        buffer_append_byte(out, '.');
        buffer_append_bytes(out, bytes_after(digits, (size_t)whole));
    } else {
        buffer_append_bytes(out, digits);
        buffer_append(out, "000000", (size_t)whole - digits.length);
        buffer_append_text(out, ".0");
    }
}

void text_double_print(Buffer *out, double number)
{
    if (isnan(number)) {
        buffer_append_text(out, "NaN");
        return;
    }
    if (signbit(number))
        buffer_append_byte(out, '-');
    if (number == 0 || isinf(number)) {
        buffer_append_text(out, number == 0 ? "0.0" : "Infinity");
        return;
    }
    Scientific decimal = shortest_decimal(fabs(number));
    char room[DIGITS_ROOM];
    Bytes digits = {room, (size_t)(digits_write(room, decimal.significand) - room)};
    int64_t whole = (int64_t)digits.length + decimal.exponent;
    if (whole >= -2 && whole <= 7) {
        print_with_point(out, digits, whole);
        return;
    }
    print_with_point(out, digits, 1);
    buffer_append_byte(out, 'E');
    text_integer_print(out, whole - 1);
}

static Bytes take_digits(Bytes *text)
{
    Bytes digits = {text->data, 0};
    while (digits.length < text->length && text_is_digit(text->data[digits.length]))
        digits.length++;
    *text = bytes_after(*text, digits.length);
    return digits;
}

static uint64_t accumulate(uint64_t number, Bytes digits)
{
    for (size_t i = 0; i < digits.length; i++)
        number = number * 10 + (uint64_t)(digits.data[i] - '0');
    return number;
}

/* Reads "e-12", or nothing. A huge exponent is capped far beyond where it could matter. */
static bool parse_exponent(Bytes text, int64_t *exponent)
{
    *exponent = 0;
    if (text.length == 0)
        return true;
    if (text.data[0] != 'e' && text.data[0] != 'E')
        return false;
    text = bytes_after(text, 1);
    bool negative = take_sign(&text);
    Bytes digits = take_digits(&text);
    if (digits.length == 0 || text.length > 0)
        return false;
    if (!text_integer_parse(digits, 0, INT64_MAX / 2, exponent))
        *exponent = INT64_MAX / 2;
    if (negative)
        *exponent = -*exponent;
    return true;
}

/* The everyday cases, in which the arithmetic rounds only once. */
static bool convert_quickly(Scientific decimal, double *number)
{
    static const double powers[EXACT_POWER_MAX + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (decimal.exponent < -EXACT_POWER_MAX || decimal.exponent > EXACT_POWER_MAX)
        return false;
    if (decimal.significand <= UINT64_C(2) << FRACTION_BITS) {
        double exact = (double)decimal.significand;
        *number = decimal.exponent < 0 ? exact / powers[-decimal.exponent]
                                       : exact * powers[decimal.exponent];
        return true;
    }
    if (decimal.exponent > 0 || decimal.exponent < -EXACT_DIGITS)
        return false;
    /* The quotient has bits to spare, and the lowest records whether it was exact. */
    int shift = 64 + __builtin_clzll(decimal.significand);
    Uint128 dividend = (Uint128)decimal.significand << shift;
    uint64_t divisor = (uint64_t)powers[-decimal.exponent];
    *number = ldexp((double)(dividend / divisor | (dividend % divisor != 0)), -shift);
    return true;
}

/* With the point left out, strtod reads the same in every locale. */
static double convert_slowly(Bytes whole, Bytes fraction, int64_t exponent)
{
    Buffer text = {0};
    buffer_append_bytes(&text, whole);
    buffer_append_bytes(&text, fraction);
    buffer_append_byte(&text, 'e');
    text_integer_print(&text, exponent);
    double number = strtod(buffer_text(&text), NULL);
    buffer_free(&text);
    return number;
}

static bool parse_magnitude(Bytes text, double *number)
{
    if (bytes_equal(text, bytes_of("Infinity")) || bytes_equal(text, bytes_of("NaN"))) {
        *number = text.data[0] == 'I' ? INFINITY : NAN;
        return true;
    }
    Bytes whole = take_digits(&text);
    Bytes fraction = {text.data, 0};
    if (text.length > 0 && text.data[0] == '.') {
        text = bytes_after(text, 1);
        fraction = take_digits(&text);
    }
    Scientific decimal = {accumulate(accumulate(0, whole), fraction), 0};
    size_t digit_count = whole.length + fraction.length;
    if (digit_count == 0 || !parse_exponent(text, &decimal.exponent))
        return false;
    decimal.exponent -= (int64_t)fraction.length;
    if (digit_count > EXACT_DIGITS || !convert_quickly(decimal, number))
        *number = convert_slowly(whole, fraction, decimal.exponent);
    return true;
}

bool text_double_parse(Bytes text, double *number)
{
    bool negative = take_sign(&text);
    if (text.length == 0 || !parse_magnitude(text, number))
        return false;
    if (negative)
        *number = -*number;
    return true;
}
