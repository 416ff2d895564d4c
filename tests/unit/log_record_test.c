#include "storage/log/record.h"
#include "tests/unit/unit.h"

/* From Utils.toPositive(Utils.murmur2(key)) in Kafka's Java client. */
static const struct {
    const char *key;
    int32_t hash;
    int32_t partition_of_six;
} java_vectors[] = {
    {"", 275646681, 3},         {"a", 584102524, 4},
    {"ab", 316155434, 2},       {"abc", 479470107, 3},
    {"weir", 845719537, 1},     {"kafka", 1348980580, 4},
    {"stream", 482941833, 3},   {"user-42", 1459644460, 4},
    {"12345678", 338742798, 0}, {"río", 832245383, 5},
    {"€€€", 1035610380, 0},     {"the quick brown fox jumps over the lazy dog", 1257416968, 4},
};

START_TEST(keys_are_partitioned_as_the_java_client_does_it)
{
    Bytes key = bytes_of(java_vectors[_i].key);
    ck_assert_int_eq(log_partition_for_key(key, INT32_MAX), java_vectors[_i].hash);
    ck_assert_int_eq(log_partition_for_key(key, 6), java_vectors[_i].partition_of_six);
}

static Bytes random_bytes(uint64_t *seed)
{
    static const char source[300] = "\0\xff any bytes will do";
    uint64_t choice = unit_random(seed);
    if (choice % 5 == 0)
        return BYTES_ABSENT;
    return (Bytes){source + choice % 16, choice % 3 == 0 ? 0 : unit_random(seed) % 280};
}

static void assert_same(Bytes actual, Bytes expected)
{
    ck_assert_int_eq(actual.data == NULL, expected.data == NULL);
    ck_assert(bytes_equal(actual, expected));
}

typedef struct Sample {
    LogRecord record;
    LogHeader headers[2];
    size_t header_count;
} Sample;

static Sample random_sample(uint64_t *seed)
{
    Sample sample = {0};
    sample.record.key = random_bytes(seed);
    sample.record.value = random_bytes(seed);
    sample.record.timestamp_ms = (int64_t)unit_random(seed);
    sample.header_count = unit_random(seed) % 3;
    for (size_t i = 0; i < sample.header_count; i++)
        sample.headers[i] = (LogHeader){bytes_of("name"), random_bytes(seed)};
    return sample;
}

START_TEST(a_batch_gives_back_what_was_appended)
{
    LogBatch batch = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        Sample sample = random_sample(&seed);
        log_batch_append(&batch, &sample.record, sample.headers, sample.header_count);
    }
    ck_assert_uint_eq(batch.record_count, 500);

    seed = 1;
    Bytes rest = buffer_bytes(&batch.encoded);
    LogRecord record;
    Bytes headers;
    for (int i = 0; i < 500; i++) {
        Sample sample = random_sample(&seed);
        ck_assert(log_batch_next(&rest, &record, &headers));
        assert_same(record.key, sample.record.key);
        assert_same(record.value, sample.record.value);
        ck_assert_int_eq(record.timestamp_ms, sample.record.timestamp_ms);
        for (size_t j = 0; j < sample.header_count; j++) {
            LogHeader header;
            ck_assert(log_header_next(&headers, &header));
            assert_same(header.key, sample.headers[j].key);
            assert_same(header.value, sample.headers[j].value);
        }
        ck_assert_uint_eq(headers.length, 0);
    }
    ck_assert(!log_batch_next(&rest, &record, &headers));

    log_batch_clear(&batch);
    ck_assert_uint_eq(batch.record_count + batch.encoded.length, 0);
    log_batch_free(&batch);
}

Suite *test_suite(void)
{
    TCase *tests = tcase_create("records");
    tcase_add_loop_test(tests, keys_are_partitioned_as_the_java_client_does_it, 0,
                        COUNT_OF(java_vectors));
    tcase_add_test(tests, a_batch_gives_back_what_was_appended);
    Suite *suite = suite_create("log records");
    suite_add_tcase(suite, tests);
    return suite;
}
