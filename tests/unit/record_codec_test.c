#include "runtime/formats/record_codec.h"
#include "tests/unit/format_fixture.h"

static Error err;
static Value columns[3];

/* Of K STRING, N INT and AT BIGINT, the first `key_count` are keys. */
static Source *source_with(size_t key_count)
{
    Source *source = ARENA_NEW(&format_arena, Source);
    source->schema = SCHEMA({"K", SIMPLE(STRING)}, {"N", SIMPLE(INT)}, {"AT", SIMPLE(BIGINT)});
    for (size_t i = 0; i < key_count; i++)
        ((Column *)source->schema.columns)[i].role = COLUMN_KEY;
    source->key_format = key_count > 1 ? (FormatSpec){.format = &format_json}
                                       : (FormatSpec){.format = &format_kafka, .unwrapped = true};
    source->value_format = (FormatSpec){.format = &format_json};
    source->timestamp_column = -1;
    return source;
}

static Status decode(const Source *source, const bool *needed, LogRecord record, Row *row)
{
    RecordCodec *codec = record_codec_new(source, needed);
    Status status = record_decode(codec, &record, &format_arena, columns, row, &err);
    record_codec_free(codec);
    return status;
}

static Status encode(const Source *source, Row row, LogRecord *record, Bytes *placement_key)
{
    RecordCodec *codec = record_codec_new(source, NULL);
    Status status = record_encode(codec, &row, record, placement_key, &err);
    if (status == STATUS_OK) {
        record->key = arena_copy_bytes(&format_arena, record->key);
        record->value = arena_copy_bytes(&format_arena, record->value);
        *placement_key = arena_copy_bytes(&format_arena, *placement_key);
    }
    record_codec_free(codec);
    return status;
}

static LogRecord record_of(Bytes key, const char *value)
{
    return (LogRecord){key, value != NULL ? bytes_of(value) : BYTES_ABSENT, 5, 0};
}

START_TEST(absent_and_null_parts_are_told_from_empty_ones)
{
    Source *source = source_with(1);
    Row row;
    ASSERT_OK(decode(source, NULL, record_of(bytes_of(""), "{\"n\":1}"), &row), &err);
    ck_assert_str_eq(show_row(source->schema, row.columns), "\"\",1,null");
    ck_assert(!row.no_key && !row.no_value && row.timestamp_ms == 5);
    const char *const null_values[] = {"null", NULL};
    for (size_t i = 0; i < COUNT_OF(null_values); i++) {
        columns[1] = value_integer(1);
        ASSERT_OK(decode(source, NULL, record_of(BYTES_ABSENT, null_values[i]), &row), &err);
        ck_assert_str_eq(show_row(source->schema, row.columns), "null,null,null");
        ck_assert(row.no_key && row.no_value);
    }
}
END_TEST

START_TEST(a_source_with_no_key_column_ignores_the_key)
{
    Row row;
    ASSERT_OK(decode(source_with(0), NULL, record_of(bytes_of("\xFF"), "{}"), &row), &err);
    ck_assert(row.no_key);
    ASSERT_FAILS(decode(source_with(1), NULL, record_of(bytes_of("\xFF"), "{}"), &row), &err,
                 "key: column K");
    LogRecord record;
    Bytes placement_key;
    ASSERT_OK(encode(source_with(0), (Row){.columns = columns}, &record, &placement_key), &err);
    ck_assert(record.key.data == NULL && placement_key.data == NULL);
}
END_TEST

START_TEST(a_lone_null_is_absent_but_a_record_of_nulls_is_not)
{
    Row row = {.columns = (Value[3]){VALUE_NULL}};
    LogRecord record;
    Bytes placement_key;
    Source *source = source_with(2);
    source->value_format.unwrapped = true;
    ASSERT_OK(encode(source, row, &record, &placement_key), &err);
    ck_assert_str_eq(record.key.data, "{\"K\":null,\"N\":null}");
    ck_assert_ptr_null(record.value.data);
    ASSERT_OK(encode(source_with(1), row, &record, &placement_key), &err);
    ck_assert_ptr_null(record.key.data);
    ck_assert_str_eq(record.value.data, "{\"N\":null,\"AT\":null}");
}
END_TEST

static void assert_windowed_key(WindowKind kind, Bytes expected)
{
    Source *source = source_with(1);
    source->window_kind = kind;
    source->window_size_ms = 256;
    Row row = {.columns = (Value[3]){value_from_bytes(bytes_of("k"))}, .window = {1, 257}};
    LogRecord record;
    Bytes placement_key;
    ASSERT_OK(encode(source, row, &record, &placement_key), &err);
    ck_assert(bytes_equal(record.key, expected));
    ck_assert_str_eq(placement_key.data, "k");
    ASSERT_OK(decode(source, NULL, record, &row), &err);
    ck_assert_str_eq(show_row(source->schema, row.columns), "\"k\",null,null");
    ck_assert(row.window.start_ms == 1 && row.window.end_ms == 257);
    record.key.length -= 2;
    ASSERT_FAILS(decode(source, NULL, record, &row), &err, "too short");
}

START_TEST(windows_follow_the_key_as_in_kafka_streams)
{
    assert_windowed_key(WINDOW_TUMBLING, LITERAL("k\0\0\0\0\0\0\0\1"));
    assert_windowed_key(WINDOW_SESSION, LITERAL("k\0\0\0\0\0\0\1\1\0\0\0\0\0\0\0\1"));
}
END_TEST

START_TEST(the_timestamp_column_sets_the_time)
{
    Source *source = source_with(1);
    source->timestamp_column = 2;
    const bool nothing[3] = {false};
    Row row;
    ASSERT_OK(decode(source, nothing, record_of(BYTES_ABSENT, NULL), &row), &err);
    ck_assert_int_eq(row.timestamp_ms, 5);
    ASSERT_OK(decode(source, nothing, record_of(BYTES_ABSENT, "{\"at\":9}"), &row), &err);
    ck_assert_int_eq(row.timestamp_ms, 9);
    ASSERT_FAILS(decode(source, NULL, record_of(BYTES_ABSENT, "{}"), &row), &err, "AT is NULL");
    ASSERT_FAILS(decode(source, NULL, record_of(BYTES_ABSENT, "{\"at\":-1}"), &row), &err,
                 "AT is negative");
    ASSERT_FAILS(decode(source, NULL, (LogRecord){.timestamp_ms = -1}, &row), &err, "negative");
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        absent_and_null_parts_are_told_from_empty_ones,
        a_source_with_no_key_column_ignores_the_key,
        a_lone_null_is_absent_but_a_record_of_nulls_is_not,
        windows_follow_the_key_as_in_kafka_streams,
        the_timestamp_column_sets_the_time,
    };
    return format_suite("record_codec", tests, COUNT_OF(tests));
}
