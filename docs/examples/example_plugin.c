/* A plug-in with a function of each kind. docs/plugins.md shows how to build and call it. */
#include <string.h>
#include <weir_plugin.h>

/* A scalar function. It is not called for a NULL. */

static void luhn_valid(WeirCall *call, const WeirValue *arguments)
{
    WeirValue number = arguments[0];
    int sum = 0;
    for (size_t place = 0; place < number.length; place++) {
        int digit = number.data[number.length - 1 - place] - '0';
        if (digit < 0 || digit > 9) {
            weir_fail(call, "a card's number has only digits");
            return;
        }
        int term = place % 2 == 0 ? digit : 2 * digit;
        sum = (sum + term / 10 + term % 10) % 10;
    }
    weir_emit(call, weir_integer(number.length > 0 && sum == 0));
}

static const WeirFunction luhn_valid_function = {
    .kind = WEIR_SCALAR,
    .signature = "LUHN_VALID(number STRING) RETURNS BOOLEAN",
    .description = "Whether the last digit of a card's number is the right check digit.",
    .run = luhn_valid,
};

/* A table function. */

static void instalments(WeirCall *call, const WeirValue *arguments)
{
    if (!arguments[0].present || !arguments[1].present)
        return;
    int64_t cents = arguments[0].integer;
    int64_t count = arguments[1].integer;
    if (cents < 0 || count < 1 || count > 1000) {
        weir_fail(call, "it splits an amount that is not negative into 1 to 1000 parts");
        return;
    }
    for (int64_t i = 0; i < count; i++)
        weir_emit(call, weir_integer(cents / count + (i < cents % count)));
}

static const WeirFunction instalments_function = {
    .kind = WEIR_TABLE,
    .signature = "INSTALMENTS(cents BIGINT, parts INT) RETURNS BIGINT",
    .description = "Splits an amount into parts that differ by at most one cent.",
    .run = instalments,
};

/* An aggregate, whose state is two sums. */

static void add_to_sums(WeirCall *call, const WeirValue *state, double total, double weight)
{
    if (state->present) {
        total += state->items[0].real;
        weight += state->items[1].real;
    }
    WeirValue sums[] = {weir_double(total), weir_double(weight)};
    weir_emit(call, weir_items(sums, 2));
}

static void average_add(WeirCall *call, const WeirValue *state, const WeirValue *arguments)
{
    if (arguments[0].present && arguments[1].present)
        add_to_sums(call, state, arguments[0].real * arguments[1].real, arguments[1].real);
}

static void average_retract(WeirCall *call, const WeirValue *state, const WeirValue *arguments)
{
    if (arguments[0].present && arguments[1].present)
        add_to_sums(call, state, -arguments[0].real * arguments[1].real, -arguments[1].real);
}

static void average_merge(WeirCall *call, const WeirValue *state, const WeirValue *later_state)
{
    if (later_state->present)
        add_to_sums(call, state, later_state->items[0].real, later_state->items[1].real);
}

static void average_result(WeirCall *call, const WeirValue *state)
{
    if (state->present && state->items[1].real != 0)
        weir_emit(call, weir_double(state->items[0].real / state->items[1].real));
}

static const WeirFunction weighted_average_function = {
    .kind = WEIR_AGGREGATE,
    .signature = "WEIGHTED_AVG(value DOUBLE, weight DOUBLE) RETURNS DOUBLE",
    .description = "The average of values that count as much as their weights.",
    .state_type = "STRUCT<total DOUBLE, weight DOUBLE>",
    .add = average_add,
    .retract = average_retract,
    .merge = average_merge,
    .result = average_result,
};

/* Numbers are stored big-endian, so that the store's order is theirs, on any machine. */

enum {
    NUMBER_BYTES = 8
};

static void write_number(unsigned char *out, int64_t number)
{
    for (int i = 0; i < NUMBER_BYTES; i++)
        out[i] = (unsigned char)((uint64_t)number >> (8 * (NUMBER_BYTES - 1 - i)));
}

static int64_t read_number(const unsigned char *bytes)
{
    uint64_t number = 0;
    for (int i = 0; i < NUMBER_BYTES; i++)
        number = number << 8 | bytes[i];
    return (int64_t)number;
}

static bool add_delay(WeirCall *call, int64_t time_ms, WeirValue delay, int64_t *due_ms)
{
    if (!delay.present || delay.integer < 0 || delay.integer > INT64_MAX - time_ms) {
        weir_fail(call, "the delay is NULL or out of range");
        return false;
    }
    *due_ms = time_ms + delay.integer;
    return true;
}

/* A processor on stream time. Each reading waits under the key (time due, timestamp, number). */

static void reorder(WeirCall *call, const WeirValue *arguments)
{
    int64_t due_ms;
    if (!arguments[0].present || !add_delay(call, weir_timestamp(call), arguments[1], &due_ms))
        return;
    unsigned char key[3][NUMBER_BYTES];
    write_number(key[0], due_ms);
    write_number(key[1], weir_timestamp(call));
    int64_t number = 0;
    WeirBytes taken;
    do
        write_number(key[2], number++);
    while (weir_store_get(call, weir_bytes(key, sizeof key), &taken));
    weir_store_put(call, weir_bytes(key, sizeof key),
                   weir_bytes(arguments[0].data, arguments[0].length));
    weir_set_timer(call, WEIR_STREAM_TIME, due_ms);
}

static void release_readings(WeirCall *call, WeirClock clock, int64_t time_ms)
{
    (void)clock;
    WeirEntry entry;
    for (bool found = weir_store_first(call, weir_bytes("", 0), &entry); found;
         found = weir_store_next(call, &entry)) {
        const unsigned char *key = entry.key.data;
        if (read_number(key) > time_ms)
            return;
        WeirValue reading = weir_text(entry.value.data, entry.value.length);
        weir_emit_at(call, weir_items(&reading, 1), read_number(key + NUMBER_BYTES));
        weir_store_delete(call, entry.key);
    }
}

static const WeirFunction reorder_function = {
    .kind = WEIR_PROCESSOR,
    .signature = "REORDER(reading STRING, delay_ms BIGINT) RETURNS STRUCT<reading STRING>",
    .description = "Holds each key's readings for a delay, and lets them go in timestamp order.",
    .run = reorder,
    .on_timer = release_readings,
};

/* A processor on the wall clock. Its one entry holds the count of rows, and the timer's time. */

static WeirBytes burst_key(void)
{
    return weir_bytes("burst", strlen("burst"));
}

static void count_row(WeirCall *call, const WeirValue *arguments)
{
    int64_t due_ms;
    if (!add_delay(call, weir_now(call, WEIR_WALL_CLOCK), arguments[0], &due_ms))
        return;
    int64_t count = 0;
    WeirBytes stored;
    if (weir_store_get(call, burst_key(), &stored)) {
        const unsigned char *before = stored.data;
        count = read_number(before);
        weir_cancel_timer(call, WEIR_WALL_CLOCK, read_number(before + NUMBER_BYTES));
    }
    unsigned char burst[2][NUMBER_BYTES];
    write_number(burst[0], count + 1);
    write_number(burst[1], due_ms);
    weir_store_put(call, burst_key(), weir_bytes(burst, sizeof burst));
    weir_set_timer(call, WEIR_WALL_CLOCK, due_ms);
}

static void report_silence(WeirCall *call, WeirClock clock, int64_t time_ms)
{
    (void)clock;
    (void)time_ms;
    WeirBytes stored;
    if (!weir_store_get(call, burst_key(), &stored))
        return;
    WeirValue count = weir_integer(read_number(stored.data));
    weir_emit(call, weir_items(&count, 1));
    weir_store_delete(call, burst_key());
}

static const WeirFunction silence_function = {
    .kind = WEIR_PROCESSOR,
    .signature = "SILENCE(timeout_ms BIGINT) RETURNS STRUCT<heard BIGINT>",
    .description = "Tells when a key has gone silent, and how many rows it had sent.",
    .run = count_row,
    .on_timer = report_silence,
};

static const WeirFunction *const functions[] = {
    &luhn_valid_function, &instalments_function, &weighted_average_function,
    &reorder_function,    &silence_function,     NULL,
};

WEIR_PLUGIN = {WEIR_PLUGIN_VERSION, .name = "example", .release = "1.0", .functions = functions};
