#include "runtime/formats/protobuf/logical.h"

#include <inttypes.h>

#include "base/calendar.h"
#include "base/clock.h"

enum {
    MILLISECOND_NS = 1000000,
    SECOND_NS = 1000 * MILLISECOND_NS,
    /* Google's types reach from 0001-01-01 to 9999-12-31. */
    FIRST_DAY = -719162,
    LAST_DAY = 2932896,
    LAST_YEAR = 9999,
    DIGITS_MAX_BYTES = DECIMAL_MAX_PRECISION, /* More than any DECIMAL needs. */
};

TypeKind proto_meaning_kind(ProtoMeaning meaning)
{
    static const TypeKind kinds[] = {[PROTO_TIMESTAMP] = TYPE_TIMESTAMP,
                                     [PROTO_DATE] = TYPE_DATE,
                                     [PROTO_TIME_OF_DAY] = TYPE_TIME,
                                     [PROTO_DECIMAL] = TYPE_DECIMAL};
    return kinds[meaning];
}

static bool is_below(Value part, int64_t limit)
{
    return part.integer >= 0 && part.integer < limit;
}

static Status timestamp_from_parts(const Value *parts, Value *value, Error *err)
{
    int64_t seconds = parts[0].integer;
    if (!is_below(parts[1], SECOND_NS) || seconds < FIRST_DAY * (DAY_MS / SECOND_MS) ||
        seconds >= (LAST_DAY + 1) * (DAY_MS / SECOND_MS))
        return error_set(err, ERROR_RECORD,
                         "%" PRId64 " seconds and %" PRId64
                         " nanoseconds are not a valid Timestamp",
                         seconds, parts[1].integer);
    *value = value_integer(seconds * SECOND_MS + parts[1].integer / MILLISECOND_NS);
    return STATUS_OK;
}

static Status date_from_parts(const Value *parts, Value *value, Error *err)
{
    CivilDate date = {parts[0].integer, parts[1].integer, parts[2].integer};
    if (date.year >= 1 && date.year <= LAST_YEAR && date.month >= 1 && date.month <= 12 &&
        date.day >= 1) {
        *value = value_integer(days_of_date(date));
        if (date.day <= 28 || date_of_days(value->integer).day == date.day)
            return STATUS_OK;
    }
    return error_set(err, ERROR_RECORD,
                     "year %" PRId64 ", month %" PRId64 " and day %" PRId64 " are not a DATE",
                     date.year, date.month, date.day);
}

static Status time_of_day_from_parts(const Value *parts, Value *value, Error *err)
{
    if (!is_below(parts[0], 24) || !is_below(parts[1], 60) || !is_below(parts[2], 60) ||
        !is_below(parts[3], SECOND_NS))
        return error_set(err, ERROR_RECORD,
                         "%02" PRId64 ":%02" PRId64 ":%02" PRId64 " and %" PRId64
                         " nanoseconds are not a TIME",
                         parts[0].integer, parts[1].integer, parts[2].integer, parts[3].integer);
    *value = value_integer(parts[0].integer * HOUR_MS + parts[1].integer * MINUTE_MS +
                           parts[2].integer * SECOND_MS + parts[3].integer / MILLISECOND_NS);
    return STATUS_OK;
}

Status proto_time_from_parts(ProtoMeaning meaning, const Value *parts, Value *value, Error *err)
{
    if (meaning == PROTO_TIMESTAMP)
        return timestamp_from_parts(parts, value, err);
    return meaning == PROTO_DATE ? date_from_parts(parts, value, err)
                                 : time_of_day_from_parts(parts, value, err);
}

Status proto_time_to_parts(ProtoMeaning meaning, Value value, Value *parts, Error *err)
{
    int64_t number = value.integer;
    int64_t day = meaning == PROTO_DATE ? number : floor_divide(number, DAY_MS);
    if (day < FIRST_DAY || day > LAST_DAY)
        return error_set(err, ERROR_RECORD,
                         "the %s %" PRId64 " is outside Protobuf's years, which are 1 to %d",
                         type_kind_name(proto_meaning_kind(meaning)), number, LAST_YEAR);
    if (meaning == PROTO_TIMESTAMP) {
        parts[0] = value_integer(floor_divide(number, SECOND_MS));
        parts[1] = value_integer(floor_remainder(number, SECOND_MS) * MILLISECOND_NS);
    } else if (meaning == PROTO_DATE) {
        CivilDate date = date_of_days(number);
        parts[0] = value_integer(date.year);
        parts[1] = value_integer(date.month);
        parts[2] = value_integer(date.day);
    } else {
        parts[0] = value_integer(number / HOUR_MS);
        parts[1] = value_integer(number % HOUR_MS / MINUTE_MS);
        parts[2] = value_integer(number % MINUTE_MS / SECOND_MS);
        parts[3] = value_integer(number % SECOND_MS * MILLISECOND_NS);
    }
    return STATUS_OK;
}

static uint8_t sign_extension(char byte)
{
    return (uint8_t)byte < 0x80 ? 0x00 : 0xFF;
}

static Bytes without_spare_bytes(Bytes digits)
{
    while (digits.length > 1 && (uint8_t)digits.data[0] == sign_extension(digits.data[1]))
        digits = bytes_after(digits, 1);
    return digits;
}

/* From big-endian two's complement. */
static Value unscaled_of(Bytes digits)
{
    digits = without_spare_bytes(digits);
    if (digits.length > sizeof(int64_t))
        return value_from_bytes(digits);
    uint64_t bits = digits.length > 0 && sign_extension(digits.data[0]) != 0 ? UINT64_MAX : 0;
    for (size_t i = 0; i < digits.length; i++)
        bits = bits << 8 | (uint8_t)digits.data[i];
    return value_integer((int64_t)bits);
}

static Bytes digits_of(Value unscaled, ProtoDigits *room)
{
    if (unscaled.length > 0)
        return value_bytes(unscaled);
    room->big_endian = htobe64((uint64_t)unscaled.integer);
    return without_spare_bytes((Bytes){(const char *)&room->big_endian, sizeof room->big_endian});
}

/* The second part, the precision, only repeats what the digits say. */
Status proto_decimal_from_parts(const Value *parts, Arena *scratch, Decimal *number, Error *err)
{
    int64_t scale = parts[2].integer;
    if (parts[0].length > DIGITS_MAX_BYTES || scale < -DECIMAL_MAX_PRECISION ||
        scale > DECIMAL_MAX_PRECISION)
        return error_set(err, ERROR_RECORD,
                         "a decimal of %" PRIu32 " bytes with scale %" PRId64 " fits no DECIMAL",
                         parts[0].length, scale);
    *number = (Decimal){unscaled_of(value_bytes(parts[0])), (int)scale};
    if (scale < 0) {
        Decimal zero = {value_integer(0), (int)-scale};
        *number = (Decimal){decimal_add((Decimal){number->unscaled, 0}, zero, scratch), 0};
    }
    return STATUS_OK;
}

static int64_t digit_count(Value unscaled, Buffer *work)
{
    size_t start = work->length;
    decimal_print(work, unscaled, 0);
    size_t count = work->length - start - (decimal_sign(unscaled) < 0);
    work->length = start;
    return (int64_t)count;
}

void proto_decimal_to_parts(Decimal number, ProtoDigits *room, Buffer *work, Value *parts)
{
    parts[0] = value_from_bytes(digits_of(number.unscaled, room));
    parts[1] = value_integer(digit_count(number.unscaled, work));
    parts[2] = value_integer(number.scale);
}
