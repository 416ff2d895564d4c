/* Java date patterns and time zones. */
#include "base/clock.h"
#include "base/text_time.h"
#include "base/thread.h"
#include "base/time_pattern.h"
#include "tests/unit/unit.h"

typedef struct PatternCase {
    const char *pattern;
    const char *zone;
    const char *text;
    const char *instant; /* In UTC; or, for a refusal, part of the message. */
} PatternCase;

static Arena arena;

static void release_arena(void)
{
    arena_free(&arena);
}

static TimeZone zone_named(const char *id)
{
    TimeZone zone;
    Error err;
    ASSERT_OK(time_zone_find(bytes_of(id), &zone, &err), &err);
    return zone;
}

static const TimePattern *compile(const char *text)
{
    const TimePattern *pattern;
    Error err;
    ASSERT_OK(time_pattern_compile(bytes_of(text), &arena, &pattern, &err), &err);
    return pattern;
}

static int64_t instant_ms(const char *iso)
{
    int64_t timestamp_ms;
    ck_assert(text_timestamp_parse(bytes_of(iso), &timestamp_ms));
    return timestamp_ms;
}

static const char *print(const TimePattern *pattern, int64_t timestamp_ms, TimeZone zone)
{
    Buffer out = {0};
    Error err;
    ASSERT_OK(time_pattern_print_timestamp(pattern, timestamp_ms, zone, &out, &err), &err);
    const char *text = arena_copy_text(&arena, buffer_text(&out));
    buffer_free(&out);
    return text;
}

static int64_t parse(const TimePattern *pattern, const char *text, TimeZone zone)
{
    int64_t timestamp_ms;
    Error err;
    ASSERT_OK(time_pattern_parse_timestamp(pattern, bytes_of(text), zone, &timestamp_ms, &err),
              &err);
    return timestamp_ms;
}

static const PatternCase both_ways[] = {
    {"yyyyMMddHHmmssSSS", "UTC", "20240229130509007", "2024-02-29T13:05:09.007"},
    {"Mdd''yy", "UTC", "1203'68", "2068-12-03"},
    {"uuuu-DDD", "UTC", "2024-366", "2024-12-31"},
    {"YYYY-'W'ww-e", "UTC", "2025-W01-1", "2024-12-29"},
    {"yyyy-MM W EEEE", "UTC", "2024-06 2 Sunday", "2024-06-02"},
    {"d MMMM y G, QQQ", "UTC", "15 March 44 BC, Q1", "-0043-03-15"},
    {"uuuu", "UTC", "+12345", "+12345-01-01"},
    {"g A", "UTC", "40588 1500", "1970-01-02T00:00:01.5"},
    {"h 'o''clock' a", "UTC", "12 o'clock AM", "1970-01-01"},
    {"MMM ppd kk", "UTC", "Feb  3 24", "1970-02-03"},
    {"HH:mm X", "+05:30", "05:30 +0530", "1970-01-01"},
    {"HH XXX x Z", "UTC", "01 Z +00 +0000", "1970-01-01T01"},
    {"HH O", "-08:00", "00 GMT-8", "1970-01-01T08"},
    {"HH VV", "UTC+2", "02 UTC+02:00", "1970-01-01"},
    {"yyyy-MM-dd HH'['VV']'", "Asia/Tokyo", "2024-01-01 09[Asia/Tokyo]", "2024-01-01"},
    {"yyyy-MM-dd HH z", "America/New_York", "2024-07-04 12 EDT", "2024-07-04T16"},
    {"yyyy HH zzzz", "Europe/Paris", "2024 01 Central European Standard Time", "2024-01-01"},
};

START_TEST(every_kind_of_field_prints_and_parses)
{
    for (size_t i = 0; i < COUNT_OF(both_ways); i++) {
        PatternCase test = both_ways[i];
        const TimePattern *pattern = compile(test.pattern);
        ck_assert_str_eq(print(pattern, instant_ms(test.instant), zone_named(test.zone)),
                         test.text);
        ck_assert_int_eq(parse(pattern, test.text, TIME_ZONE_UTC), instant_ms(test.instant));
    }
}
END_TEST

static const PatternCase readings[] = {
    {"mm", "UTC", "07", "1970-01-01T00:07"},
    {"hh:mm", "UTC", "12:30", "1970-01-01T00:30"},
    {"dd-MMM-yyyy't'", "UTC", "01-jAN-2022T", "2022-01-01"},
    {"yyyy-MM-dd", "UTC", "2023-02-31", "2023-02-28"},
    {"yyyy-MM-dd HH", "UTC", "2023-12-31 24", "2024-01-01"},
    {"yyyy[-MM[-dd]][ HH]", "UTC", "2023-05 11", "2023-05-01T11"},
    {"ss.SSSSSS", "UTC", "01.999999", "1970-01-01T00:00:01.999"},
    {"HHX", "Asia/Tokyo", "03+01", "1970-01-01T02"},
    /* An hour that the clocks skip, one that they repeat, and the hour after that. */
    {"yyyy-MM-dd HH:mm", "America/New_York", "2021-03-14 02:30", "2021-03-14T07:30"},
    {"yyyy-MM-dd HH:mm", "America/New_York", "2021-11-07 01:30", "2021-11-07T05:30"},
    {"yyyy-MM-dd HH:mm", "America/New_York", "2021-11-07 02:00", "2021-11-07T07:00"},
};

START_TEST(what_a_text_leaves_open_is_settled_as_in_ksqldb)
{
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        PatternCase test = readings[i];
        ck_assert_int_eq(parse(compile(test.pattern), test.text, zone_named(test.zone)),
                         instant_ms(test.instant));
    }
}
END_TEST

static const PatternCase refusals[] = {
    {"yyyy-MM-ddTHH", "UTC", "", "does not support the letter T"},
    {"ddd", "UTC", "", "d cannot come in a run of 3"},
    {"'open", "UTC", "", "not closed"},
    {"HH]", "UTC", "", "has no ["},
    {"HH#", "UTC", "", "must be in quotes"},
    {"pp", "UTC", "", "no field after it"},
    {"HH", "Mars/Olympus", "", "not a time zone"},
    {"HH", "IST", "", "not a time zone"},
    {"HH", "+18:01", "", "not a time zone"},
    {"yyyy-MM", "UTC", "2024-1x", "'1x' does not match"},
    {"yyyy-MM", "UTC", "2024-", "ends too soon"},
    {"yyyy-MM", "UTC", "2024-011", "'1' is left over"},
    {"yyyy-MM", "UTC", "2024-13", "month cannot be 13"},
    {"yyyy-DDD", "UTC", "2023-366", "disagrees"},
    {"EEE yyyy-MM-dd", "UTC", "Tue 2024-01-01", "day of the week disagrees"},
    {"HH a", "UTC", "13 AM", "AM or PM disagrees"},
    {"HH:mm", "UTC", "24:01", "only at midnight"},
    {"y", "UTC", "9999999999999999999", "does not match"},
    {"y", "Europe/Paris", "999999999", "out of the range"},
};

static Status try_to_parse(PatternCase test, Error *err)
{
    TimeZone zone;
    const TimePattern *pattern;
    int64_t timestamp_ms;
    TRY(time_zone_find(bytes_of(test.zone), &zone, err));
    TRY(time_pattern_compile(bytes_of(test.pattern), &arena, &pattern, err));
    return time_pattern_parse_timestamp(pattern, bytes_of(test.text), zone, &timestamp_ms, err);
}

START_TEST(bad_patterns_zones_and_texts_are_explained)
{
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        Error err;
        ASSERT_FAILS(try_to_parse(refusals[i], &err), &err, refusals[i].instant);
    }
}
END_TEST

START_TEST(any_instant_survives_a_round_trip)
{
    const TimePattern *patterns[] = {
        compile("uuuu-MM-dd HH:mm:ss.SSS XXXXX z"),
        compile("Y w EEE h m s n a OOOO"),
        compile("G y D N xxxx"),
    };
    TimeZone zone = zone_named("America/Los_Angeles");
    uint64_t seed = 1;
    for (int i = 0; i < 3000; i++) {
        int64_t timestamp_ms = (int64_t)unit_random(&seed) / (INT64_C(1) << i % 29);
        if (i < 2)
            timestamp_ms = i == 0 ? INT64_MIN : INT64_MAX;
        const TimePattern *pattern = patterns[i % COUNT_OF(patterns)];
        ck_assert_int_eq(parse(pattern, print(pattern, timestamp_ms, zone), TIME_ZONE_UTC),
                         timestamp_ms);
    }
}
END_TEST

static void *count_summer_hours(void *hours)
{
    TimeZone zone;
    Error err;
    if (time_zone_find(bytes_of("Europe/London"), &zone, &err) != STATUS_OK)
        return NULL;
    for (int64_t hour = 0; hour < INT64_C(365) * 24; hour++)
        *(int *)hours +=
            time_zone_offset_seconds(zone, INT64_C(1609459200000) + hour * HOUR_MS) / 3600;
    return NULL;
}

START_TEST(threads_follow_a_zone_through_its_transitions)
{
    pthread_t threads[3];
    int hours[COUNT_OF(threads)] = {0};
    Error err;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ASSERT_OK(thread_start(&threads[i], "zone", count_summer_hours, &hours[i], &err), &err);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        thread_join(threads[i]);
        ck_assert_int_eq(hours[i], 5208); /* The 217 days from 28 March to 31 October 2021. */
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("time_pattern");
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, NULL, release_arena);
    tcase_add_test(tests, every_kind_of_field_prints_and_parses);
    tcase_add_test(tests, what_a_text_leaves_open_is_settled_as_in_ksqldb);
    tcase_add_test(tests, bad_patterns_zones_and_texts_are_explained);
    tcase_add_test(tests, any_instant_survives_a_round_trip);
    tcase_add_test(tests, threads_follow_a_zone_through_its_transitions);
    suite_add_tcase(suite, tests);
    return suite;
}
