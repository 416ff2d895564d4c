/* Reads the fields out of a text, item by item, without asking what they add up to. */
#include "base/text_number.h"
#include "base/time_pattern/internal.h"

static bool take_text(Bytes *text, Bytes expected)
{
    if (text->length < expected.length)
        return false;
    for (size_t i = 0; i < expected.length; i++) {
        int difference = text->data[i] ^ expected.data[i];
        bool is_letter = (uint8_t)((expected.data[i] | ' ') - 'a') < 26;
        if (difference != 0 && !(is_letter && difference == ' '))
            return false;
    }
    *text = bytes_after(*text, expected.length);
    return true;
}

static bool take_byte(Bytes *text, char expected)
{
    return take_text(text, (Bytes){&expected, 1});
}

static size_t count_digits(Bytes text, size_t most)
{
    size_t count = 0;
    while (count < most && count < text.length && text_is_digit(text.data[count]))
        count++;
    return count;
}

static bool take_digits(Bytes *text, size_t count, int64_t *number)
{
    if (count_digits(*text, count) < count)
        return false;
    uint64_t total = 0; /* No item has more than 19 digits. */
    for (size_t i = 0; i < count; i++)
        total = total * 10 + (uint64_t)(text->data[i] - '0');
    *number = (int64_t)total;
    *text = bytes_after(*text, count);
    return total <= INT64_MAX;
}

static bool take_number(Bytes *text, const PatternItem *item, int64_t *number)
{
    bool negative = item->sign != SIGN_NEVER && take_byte(text, '-');
    bool positive = item->sign == SIGN_IF_WIDE && !negative && take_byte(text, '+');
    size_t found = count_digits(*text, item->most + item->reserved_digits);
    size_t count =
        found > item->least + item->reserved_digits ? found - item->reserved_digits : item->least;
    if (!take_digits(text, count, number))
        return false;
    if (negative) {
        *number = -*number;
        return *number != 0;
    }
    return item->sign != SIGN_IF_WIDE || positive == (count > item->least);
}

static bool take_name(Bytes *text, const PatternItem *item, int64_t *value)
{
    const TimeFieldInfo *field = &time_fields[item->field];
    for (*value = field->maximum; *value >= field->minimum; --*value) {
        if (take_text(text, bytes_of(time_field_name(item->field, item->style, *value))))
            return true;
    }
    return false;
}

static bool take_offset(Bytes *text, const PatternItem *item, int64_t *offset_seconds)
{
    *offset_seconds = 0;
    bool is_gmt = item->kind == ITEM_GMT_OFFSET;
    if (is_gmt && !take_text(text, bytes_of("GMT")))
        return false;
    bool negative = take_byte(text, '-');
    if (!negative && !take_byte(text, '+'))
        return is_gmt || (item->zero_is_z && take_byte(text, 'Z'));

    size_t parts = 0;
    for (int64_t unit = 3600; parts < item->most; parts++, unit /= 60) {
        Bytes rest = *text;
        bool is_short = is_gmt && item->style == NAME_SHORT && parts == 0;
        int64_t number;
        if ((parts > 0 && item->has_colons && !take_byte(&rest, ':')) ||
            !take_digits(&rest, is_short && count_digits(rest, 2) == 1 ? 1 : 2, &number) ||
            number > 59)
            break;
        *offset_seconds += negative ? -number * unit : number * unit;
        *text = rest;
    }
    return parts >= item->least;
}

static bool take_zone(Bytes *text, const PatternItem *item, ParsedTime *parsed)
{
    size_t length = time_zone_match(*text, &parsed->zone);
    if (item->kind == ITEM_ZONE_NAME) {
        TimeZone named;
        size_t name_length = time_zone_match_name(*text, item->style, &named);
        if (name_length > length) {
            length = name_length;
            parsed->zone = named;
        }
    }
    parsed->has_zone = true;
    *text = bytes_after(*text, length);
    return length > 0;
}

static bool take_item(Bytes *text, const PatternItem *item, ParsedTime *parsed)
{
    int64_t value;
    switch (item->kind) {
    case ITEM_LITERAL:
        return take_text(text, item->literal);
    case ITEM_NUMBER:
        return take_number(text, item, &value) && parsed_put(parsed, item->field, value);
    case ITEM_SHORT_YEAR:
        return take_digits(text, 2, &value) && parsed_put(parsed, item->field, 2000 + value);
    case ITEM_FRACTION:
        if (!take_digits(text, item->most, &value))
            return false;
        for (size_t digits = item->most; digits < FRACTION_DIGITS; digits++)
            value *= 10;
        return parsed_put(parsed, item->field, value);
    case ITEM_NAME:
        return take_name(text, item, &value) && parsed_put(parsed, item->field, value);
    case ITEM_OFFSET:
    case ITEM_GMT_OFFSET:
        return take_offset(text, item, &value) && parsed_put(parsed, item->field, value);
    default:
        return take_zone(text, item, parsed);
    }
}

static bool take_padded(Bytes *text, const PatternItem *item, ParsedTime *parsed)
{
    if (text->length < item->padded_width)
        return false;
    Bytes inside = {text->data, item->padded_width};
    *text = bytes_after(*text, inside.length);
    while (inside.length > 0 && inside.data[0] == ' ')
        inside = bytes_after(inside, 1);
    return take_item(&inside, item, parsed) && inside.length == 0;
}

/* On failure, `text` is left at the item that does not match. */
static bool take_items(Bytes *text, const PatternItem *items, size_t count, ParsedTime *parsed)
{
    for (size_t i = 0; i < count; i += 1 + items[i].section_length) {
        const PatternItem *item = &items[i];
        Bytes rest = *text;
        if (item->kind == ITEM_SECTION) {
            ParsedTime attempt = *parsed;
            if (!take_items(&rest, item + 1, item->section_length, &attempt))
                continue;
            *parsed = attempt;
        } else if (!(item->padded_width > 0 ? take_padded : take_item)(&rest, item, parsed)) {
            return false;
        }
        *text = rest;
    }
    return true;
}

Status time_pattern_scan(const TimePattern *pattern, Bytes text, ParsedTime *parsed, Error *err)
{
    *parsed = (ParsedTime){0};
    bool matches = take_items(&text, pattern->items, pattern->item_count, parsed);
    if (text.length > 0)
        return error_set(err, ERROR_RECORD, "'%s' %s", utf8_excerpt(text).text,
                         matches ? "is left over" : "does not match");
    return matches ? STATUS_OK : error_set(err, ERROR_RECORD, "the text ends too soon");
}
