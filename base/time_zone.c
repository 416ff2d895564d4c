#include "base/time_zone.h"

#include <pthread.h>
#include <strings.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/text_number.h"
#include "base/thread.h"
#include "base/utf8.h"

enum {
    ID_BYTES = 48,
    NAME_BYTES = 96,
    MAX_REGIONS = 1024, /* The time zone database has about 600. */
};

/* ICU's calendars stop a little beyond this, three million years from now. */
static const int64_t FARTHEST_MS = INT64_C(100000000000000000);

typedef struct TimeRegion {
    char id[ID_BYTES];
} TimeRegion;

/* What one thread knows of a region. */
typedef struct Rules {
    UCalendar *calendar;
    /* The stretch between two transitions that the last instant asked about fell in. */
    int64_t from_ms;
    int64_t until_ms;
    int32_t offset_seconds;
    bool is_daylight;
    char names[2][NAME_BYTES]; /* By is_daylight. Empty until needed. */
} Rules;

/* Filled once, and sorted without regard to case. */
static TimeRegion regions[MAX_REGIONS];
static size_t region_count;

static _Thread_local Rules **thread_rules; /* In step with `regions`. */

/* What may come before an offset. The first is that of a zeroed TimeZone. */
static const char *const prefixes[] = {"UTC", "", "UT", "GMT"};

static void release_rules(void *unused)
{
    (void)unused;
    for (size_t i = 0; i < region_count; i++) {
        if (thread_rules[i] != NULL)
            ucal_close(thread_rules[i]->calendar);
        free(thread_rules[i]);
    }
    free((void *)thread_rules);
    thread_rules = NULL;
}

/* ICU also has ambiguous abbreviations such as IST, which Java refuses. */
static bool is_region_id(const char *id)
{
    return strlen(id) > 3 || strstr("CET EET GB MET NZ PRC ROK UCT WET", id) != NULL;
}

static int compare_regions(const void *a, const void *b)
{
    return strcasecmp(((const TimeRegion *)a)->id, ((const TimeRegion *)b)->id);
}

static void list_regions(void)
{
    UErrorCode status = U_ZERO_ERROR;
    UEnumeration *ids = ucal_openTimeZones(&status);
    const char *id;
    while ((id = uenum_next(ids, NULL, &status)) != NULL) {
        CHECK(region_count < MAX_REGIONS && strlen(id) < ID_BYTES);
        if (is_region_id(id))
            memcpy(regions[region_count++].id, id, strlen(id) + 1);
    }
    CHECK(U_SUCCESS(status));
    uenum_close(ids);
    qsort(regions, region_count, sizeof *regions, compare_regions);
}

static bool find_region(Bytes id, TimeZone *zone)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    CHECK(pthread_once(&once, list_regions) == 0);
    if (id.length == 0 || id.length >= ID_BYTES)
        return false;
    TimeRegion wanted = {{0}};
    memcpy(wanted.id, id.data, id.length);
    *zone = (TimeZone){
        .region = bsearch(&wanted, regions, region_count, sizeof *regions, compare_regions),
    };
    return zone->region != NULL && strlen(wanted.id) == id.length;
}

/* "+2", "+02", "+0230", "+02:30", "+023015" or "+02:30:15". */
static bool parse_offset(Bytes text, int32_t *offset_seconds)
{
    if (text.length < 2 || (text.data[0] != '+' && text.data[0] != '-'))
        return false;
    bool has_colons = text.length > 3 && text.data[3] == ':';
    size_t width = text.length == 2 ? 1 : 2;
    size_t at = 1;
    int32_t total = 0;
    for (int32_t unit = 3600; unit > 0 && at < text.length; unit /= 60) {
        if (has_colons && at > 1 && text.data[at++] != ':')
            return false;
        int64_t number;
        if (at + width > text.length || !text_is_digit(text.data[at]) ||
            !text_integer_parse((Bytes){text.data + at, width}, 0, 59, &number))
            return false;
        total += (int32_t)number * unit;
        at += width;
    }
    *offset_seconds = text.data[0] == '-' ? -total : total;
    return at == text.length && total <= TIME_ZONE_MAX_OFFSET_SECONDS;
}

static bool find_fixed(Bytes id, TimeZone *zone)
{
    if (id.length == 1 && (id.data[0] == 'Z' || id.data[0] == 'z'))
        id = bytes_of("+0");
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (id.length == 0 || id.length < length || strncasecmp(id.data, prefixes[i], length) != 0)
            continue;
        *zone = (TimeZone){.prefix = (uint8_t)i};
        if (id.length == length || parse_offset(bytes_after(id, length), &zone->offset_seconds))
            return true;
    }
    return false;
}

Status time_zone_find(Bytes id, TimeZone *zone, Error *err)
{
    if (find_fixed(id, zone) || find_region(id, zone))
        return STATUS_OK;
    error_fill(err, ERROR_RECORD, (Span){0}, "'%s' is not a time zone", utf8_excerpt(id).text);
    return error_hint(err, "Give a region such as 'Europe/Paris', or an offset such as '+02:00'.");
}

size_t time_zone_match(Bytes text, TimeZone *zone)
{
    size_t length = 0;
    while (length < text.length && length < ID_BYTES && text.data[length] > ' ')
        length++;
    for (; length > 0; length--) {
        Bytes id = {text.data, length};
        if (find_fixed(id, zone) || find_region(id, zone))
            break;
    }
    return length;
}

const char *time_zone_id_stem(TimeZone zone)
{
    return zone.region != NULL ? zone.region->id : prefixes[zone.prefix];
}

static Rules *open_rules(const TimeRegion *region)
{
    UChar id[ID_BYTES];
    u_uastrcpy(id, region->id);
    UErrorCode status = U_ZERO_ERROR;
    Rules *rules = MEMORY_NEW(Rules);
    rules->calendar = ucal_open(id, -1, "", UCAL_GREGORIAN, &status);
    CHECK(U_SUCCESS(status));
    return rules;
}

static int64_t transition_ms(const Rules *rules, UTimeZoneTransitionType type, int64_t if_none)
{
    UErrorCode status = U_ZERO_ERROR;
    UDate date;
    bool found = ucal_getTimeZoneTransitionDate(rules->calendar, type, &date, &status);
    CHECK(U_SUCCESS(status));
    return found ? (int64_t)date : if_none;
}

static void move_rules(Rules *rules, int64_t timestamp_ms)
{
    UErrorCode status = U_ZERO_ERROR;
    ucal_setMillis(rules->calendar, (UDate)timestamp_ms, &status);
    int32_t standard_ms = ucal_get(rules->calendar, UCAL_ZONE_OFFSET, &status);
    int32_t saving_ms = ucal_get(rules->calendar, UCAL_DST_OFFSET, &status);
    CHECK(U_SUCCESS(status));
    rules->offset_seconds = (int32_t)((standard_ms + saving_ms) / SECOND_MS);
    rules->is_daylight = saving_ms != 0;
    rules->from_ms = transition_ms(rules, UCAL_TZ_TRANSITION_PREVIOUS_INCLUSIVE, INT64_MIN);
    rules->until_ms = transition_ms(rules, UCAL_TZ_TRANSITION_NEXT, INT64_MAX);
}

static int64_t within_reach(int64_t timestamp_ms)
{
    if (timestamp_ms < -FARTHEST_MS)
        return -FARTHEST_MS;
    return timestamp_ms > FARTHEST_MS ? FARTHEST_MS : timestamp_ms;
}

static Rules *rules_at(const TimeRegion *region, int64_t timestamp_ms)
{
    if (thread_rules == NULL) {
        thread_rules = MEMORY_ARRAY(Rules *, region_count);
        thread_on_exit(release_rules, NULL);
    }
    Rules **rules = &thread_rules[region - regions];
    if (*rules == NULL)
        *rules = open_rules(region);
    timestamp_ms = within_reach(timestamp_ms);
    if (timestamp_ms < (*rules)->from_ms || timestamp_ms >= (*rules)->until_ms)
        move_rules(*rules, timestamp_ms);
    return *rules;
}

const char *time_zone_long_name(TimeZone zone, int64_t timestamp_ms)
{
    Rules *rules = rules_at(zone.region, timestamp_ms);
    char *name = rules->names[rules->is_daylight];
    if (name[0] == '\0') {
        UChar wide[NAME_BYTES];
        UErrorCode status = U_ZERO_ERROR;
        int32_t length = ucal_getTimeZoneDisplayName(rules->calendar,
                                                     rules->is_daylight ? UCAL_DST : UCAL_STANDARD,
                                                     "en", wide, NAME_BYTES, &status);
        u_strToUTF8(name, NAME_BYTES - 1, NULL, wide, length, &status);
        CHECK(U_SUCCESS(status));
    }
    return name;
}

int32_t time_zone_offset_seconds(TimeZone zone, int64_t timestamp_ms)
{
    if (zone.region == NULL)
        return zone.offset_seconds;
    return rules_at(zone.region, timestamp_ms)->offset_seconds;
}

static bool offset_holds(TimeZone zone, int64_t local_ms, int32_t offset_seconds)
{
    return time_zone_offset_seconds(zone, local_ms - offset_seconds * SECOND_MS) == offset_seconds;
}

int32_t time_zone_local_offset_seconds(TimeZone zone, int64_t local_ms)
{
    local_ms = within_reach(local_ms);
    int32_t before = time_zone_offset_seconds(zone, local_ms - DAY_MS);
    if (offset_holds(zone, local_ms, before))
        return before;
    int32_t after = time_zone_offset_seconds(zone, local_ms + DAY_MS);
    return offset_holds(zone, local_ms, after) ? after : before;
}
