/* Prints a date, a time or a timestamp, item by item. */
#include "base/clock.h"
#include "base/time_pattern/internal.h"

typedef struct Moment {
    uint32_t fields; /* A bit for each that it has. */
    int64_t days;
    CivilDate date;
    int64_t time_ms;
    int64_t timestamp_ms;
    TimeZone zone;
    int32_t offset_seconds;
} Moment;

static int64_t field_value(const Moment *moment, TimeField field)
{
    return field < FIELD_HOUR ? time_field_of_date(field, moment->days, moment->date)
                              : time_field_of_time(field, moment->time_ms);
}

static size_t count_digits(int64_t number)
{
    size_t count = 1;
    for (; number >= 10; number /= 10)
        count++;
    return count;
}

/* The last `width` digits of a number that is not negative. */
static void print_digits(Buffer *out, int64_t number, size_t width)
{
    char *digits = buffer_reserve(out, width);
    out->length += width;
    for (; width > 0; number /= 10)
        digits[--width] = (char)('0' + number % 10);
}

static void print_number(Buffer *out, const PatternItem *item, int64_t number)
{
    size_t digits = count_digits(llabs(number));
    if (number < 0)
        buffer_append_byte(out, '-');
    else if (item->sign == SIGN_IF_WIDE && digits > item->least)
        buffer_append_byte(out, '+');
    print_digits(out, llabs(number), digits > item->least ? digits : item->least);
}

static void print_fraction(Buffer *out, const PatternItem *item, int64_t nanosecond)
{
    print_digits(out, nanosecond, FRACTION_DIGITS);
    out->length -= FRACTION_DIGITS - item->most;
}

static void print_offset(Buffer *out, const PatternItem *item, int32_t offset_seconds)
{
    int32_t parts[] = {abs(offset_seconds) / 3600, abs(offset_seconds) / 60 % 60,
                       item->most == 3 ? abs(offset_seconds) % 60 : 0};
    bool is_zero = parts[0] + parts[1] + parts[2] == 0;
    if (is_zero && item->zero_is_z) {
        buffer_append_byte(out, 'Z');
        return;
    }
    size_t count = COUNT_OF(parts);
    while (count > 1 && count > item->least && parts[count - 1] == 0)
        count--;
    bool is_short = item->kind == ITEM_GMT_OFFSET && item->style == NAME_SHORT;
    buffer_append_byte(out, offset_seconds < 0 && !is_zero ? '-' : '+');
    print_digits(out, parts[0], is_short ? count_digits(parts[0]) : 2);
    for (size_t i = 1; i < count; i++) {
        if (item->has_colons)
            buffer_append_byte(out, ':');
        print_digits(out, parts[i], 2);
    }
}

static const PatternItem id_offset = {.least = 2, .most = 3, .has_colons = true, .zero_is_z = true};

static void print_offset_after(Buffer *out, const char *stem, const PatternItem *item,
                               int32_t offset_seconds)
{
    buffer_append_text(out, stem);
    if (offset_seconds != 0 || stem[0] == '\0')
        print_offset(out, item, offset_seconds);
}

static void print_zone_id(Buffer *out, TimeZone zone)
{
    print_offset_after(out, time_zone_id_stem(zone), &id_offset, zone.offset_seconds);
}

static const char *zone_name(const Moment *moment, NameStyle style)
{
    if (moment->zone.region != NULL) {
        const char *name = time_zone_long_name(moment->zone, moment->timestamp_ms);
        return style == NAME_FULL ? name : time_zone_abbreviation(name);
    }
    const char *stem = time_zone_id_stem(moment->zone);
    if (style != NAME_FULL || moment->offset_seconds != 0 || strlen(stem) < 3)
        return NULL;
    return stem[0] == 'G' ? "Greenwich Mean Time" : "Coordinated Universal Time";
}

static void print_zone_name(Buffer *out, const Moment *moment, NameStyle style)
{
    const char *name = zone_name(moment, style);
    if (name != NULL)
        buffer_append_text(out, name);
    else if (moment->zone.region != NULL)
        print_offset_after(out, "GMT", &id_offset, moment->offset_seconds);
    else
        print_zone_id(out, moment->zone);
}

static void print_field(Buffer *out, const PatternItem *item, const Moment *moment)
{
    switch (item->kind) {
    case ITEM_NUMBER:
        print_number(out, item, field_value(moment, item->field));
        break;
    case ITEM_SHORT_YEAR:
        print_digits(out, llabs(field_value(moment, item->field)), 2);
        break;
    case ITEM_FRACTION:
        print_fraction(out, item, field_value(moment, item->field));
        break;
    case ITEM_NAME:
        buffer_append_text(
            out, time_field_name(item->field, item->style, field_value(moment, item->field)));
        break;
    case ITEM_OFFSET:
        print_offset(out, item, moment->offset_seconds);
        break;
    case ITEM_GMT_OFFSET:
        print_offset_after(out, "GMT", item, moment->offset_seconds);
        break;
    case ITEM_ZONE_ID:
        print_zone_id(out, moment->zone);
        break;
    default:
        print_zone_name(out, moment, item->style);
        break;
    }
}

static Status print_padded(Buffer *out, const PatternItem *item, const Moment *moment, Error *err)
{
    size_t start = out->length;
    print_field(out, item, moment);
    size_t length = out->length - start;
    if (item->padded_width == 0)
        return STATUS_OK;
    if (length > item->padded_width)
        return error_set(err, ERROR_RECORD, "the %s is wider than its padding",
                         time_fields[item->field].name);
    size_t spaces = item->padded_width - length;
    buffer_reserve(out, spaces);
    memmove(out->data + start + spaces, out->data + start, length);
    memset(out->data + start, ' ', spaces);
    out->length += spaces;
    return STATUS_OK;
}

static bool lacks_field(const Moment *moment, const PatternItem *item)
{
    return item->kind > ITEM_SECTION && (moment->fields >> item->field & 1) == 0;
}

static bool can_print_section(const PatternItem *section, const Moment *moment)
{
    for (size_t i = 1; i <= section->section_length; i += 1 + section[i].section_length) {
        if (lacks_field(moment, &section[i]))
            return false;
    }
    return true;
}

static Status print_items(const TimePattern *pattern, const Moment *moment, Buffer *out, Error *err)
{
    for (size_t i = 0; i < pattern->item_count; i++) {
        const PatternItem *item = &pattern->items[i];
        if (item->kind == ITEM_LITERAL)
            buffer_append_bytes(out, item->literal);
        else if (item->kind == ITEM_SECTION)
            i += can_print_section(item, moment) ? 0 : item->section_length;
        else if (lacks_field(moment, item))
            return error_set(err, ERROR_RECORD, "a %s has no %s",
                             moment->fields == DATE_FIELDS ? "DATE" : "TIME",
                             time_fields[item->field].name);
        else
            TRY(print_padded(out, item, moment, err));
    }
    return STATUS_OK;
}

static Status print_moment(const TimePattern *pattern, const Moment *moment, Buffer *out,
                           Error *err)
{
    if (print_items(pattern, moment, out, err) == STATUS_OK)
        return STATUS_OK;
    return error_wrap(err, "cannot format with the pattern '%s'", utf8_excerpt(pattern->text).text);
}

Status time_pattern_print_timestamp(const TimePattern *pattern, int64_t timestamp_ms, TimeZone zone,
                                    Buffer *out, Error *err)
{
    Moment moment = {
        .fields = ALL_FIELDS,
        .timestamp_ms = timestamp_ms,
        .zone = zone,
        .offset_seconds = time_zone_offset_seconds(zone, timestamp_ms),
    };
    /* Whole days are set aside first, so that adding the offset cannot overflow. */
    int64_t rest_ms = timestamp_ms % DAY_MS + moment.offset_seconds * SECOND_MS;
    moment.days = timestamp_ms / DAY_MS + floor_divide(rest_ms, DAY_MS);
    moment.date = date_of_days(moment.days);
    moment.time_ms = floor_remainder(rest_ms, DAY_MS);
    return print_moment(pattern, &moment, out, err);
}

Status time_pattern_print_date(const TimePattern *pattern, int64_t days, Buffer *out, Error *err)
{
    Moment moment = {.fields = DATE_FIELDS, .days = days, .date = date_of_days(days)};
    return print_moment(pattern, &moment, out, err);
}

Status time_pattern_print_time(const TimePattern *pattern, int64_t time_ms, Buffer *out, Error *err)
{
    Moment moment = {.fields = TIME_FIELDS, .time_ms = floor_remainder(time_ms, DAY_MS)};
    return print_moment(pattern, &moment, out, err);
}
