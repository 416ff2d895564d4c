/* A plug-in that lets SQL tests reach each corner of the interface, and misuse it. */
#include <stdio.h>
#include <string.h>
#include <weir_plugin.h>

/* Plug-ins that are already built depend on version 1's layout, shown here for 64-bit machines. */
#define STAYS_AT(type, member, offset)                                                      \
    _Static_assert(sizeof(void *) != 8 || offsetof(type, member) == (offset), #type " has " \
                                                                                    "changed")
_Static_assert(sizeof(void *) != 8 || sizeof(WeirValue) == 24, "WeirValue has changed");
STAYS_AT(WeirValue, length, 8);
STAYS_AT(WeirValue, present, 16);
STAYS_AT(WeirEntry, value, 16);
STAYS_AT(WeirFunction, run, 24);
STAYS_AT(WeirFunction, on_timer, 72);
STAYS_AT(WeirPlugin, start, 32);
STAYS_AT(WeirHost, store_seek, 88);

#define EVERY_TYPE                                                                       \
    "STRUCT<b BOOLEAN, i INT, l BIGINT, d DOUBLE, n DECIMAL(30, 2), s STRING, y BYTES, " \
    "da DATE, t TIME, ts TIMESTAMP, a ARRAY<INT>, m MAP<STRING, ARRAY<STRING>>>"

static bool is(WeirValue text, const char *word)
{
    return text.present && text.length == strlen(word) && memcmp(text.data, word, text.length) == 0;
}

static WeirValue text_of(const char *text)
{
    return weir_text(text, strlen(text));
}

static void echo(WeirCall *call, const WeirValue *arguments)
{
    weir_emit(call, arguments[0]);
}

static void is_missing(WeirCall *call, const WeirValue *arguments)
{
    weir_emit(call, weir_integer(!arguments[0].present));
}

static void ticket(WeirCall *call, const WeirValue *arguments)
{
    static _Atomic int64_t issued;
    (void)arguments;
    weir_emit(call, weir_integer(++issued));
}

/* Gives a sound value unless it is asked for one of the mistakes. */
static void mistake(WeirCall *call, const WeirValue *arguments)
{
    WeirValue which = arguments[0];
    WeirValue entries[] = {text_of("a"), weir_null(), text_of(is(which, "map") ? "a" : "b"),
                           weir_null()};
    WeirValue fields[] = {
        weir_integer(is(which, "int") ? INT64_C(1) << 31 : 1),
        weir_integer(is(which, "boolean") ? 2 : 1),
        weir_integer(is(which, "time") ? -1 : 1),
        text_of(is(which, "string") ? "\xFF" : "text"),
        text_of(is(which, "decimal") ? "100" : "1.25"),
        weir_items(entries, 2),
    };
    weir_emit(call, weir_items(fields, is(which, "struct") ? 5 : 6));
    if (is(which, "store"))
        weir_store_put(call, weir_bytes("", 0), weir_bytes("", 0));
}

/* Joins texts. It has neither `merge` nor `retract`, and fails on "!" after it has emitted. */
static void chain_add(WeirCall *call, const WeirValue *state, const WeirValue *arguments)
{
    size_t before = state->present ? state->length : 0;
    char *text = weir_allocate(call, before + arguments[0].length);
    memcpy(text, state->present ? state->data : "", before);
    memcpy(text + before, arguments[0].data, arguments[0].length);
    weir_emit(call, weir_text(text, before + arguments[0].length));
    if (is(arguments[0], "!"))
        weir_fail(call, "no shouting");
}

/* A processor that does as its rows say: OBEY(stream, action, text, number). */

static void say(WeirCall *call, WeirValue text, int64_t number)
{
    WeirValue fields[] = {text, weir_integer(number)};
    weir_emit(call, weir_items(fields, 2));
}

static void list_entries(WeirCall *call, WeirBytes from)
{
    char *list = weir_allocate(call, 1024);
    int length = 0;
    int64_t count = 0;
    WeirEntry entry;
    for (bool found = weir_store_first(call, from, &entry); found && length < 512;
         found = weir_store_next(call, &entry)) {
        length += snprintf(list + length, 512, "[%.*s]", (int)entry.key.length,
                           (const char *)entry.key.data);
        count++;
    }
    say(call, weir_text(list, (size_t)length), count);
}

static void obey(WeirCall *call, const WeirValue *arguments)
{
    WeirValue action = arguments[0];
    WeirBytes key = weir_bytes(arguments[1].data, arguments[1].present ? arguments[1].length : 0);
    int64_t number = arguments[2].integer;
    if (is(action, "put") || is(action, "put and say") || is(action, "put and fail"))
        weir_store_put(call, key, weir_bytes("", 0));
    if (is(action, "put and say") || is(action, "put and fail"))
        say(call, arguments[1], number);
    if (is(action, "timer") || is(action, "put and fail"))
        weir_set_timer(call, WEIR_STREAM_TIME, number);
    if (is(action, "put and fail"))
        weir_fail(call, "as asked");
    if (is(action, "delete"))
        weir_store_delete(call, key);
    if (is(action, "list"))
        list_entries(call, key);
    if (is(action, "cancel"))
        weir_cancel_timer(call, WEIR_STREAM_TIME, number);
    if (is(action, "alarm"))
        weir_set_timer(call, WEIR_WALL_CLOCK, weir_now(call, WEIR_WALL_CLOCK) + number);
    if (is(action, "now"))
        say(call, text_of("now"), weir_now(call, WEIR_STREAM_TIME));
}

static bool has(WeirCall *call, const char *key)
{
    WeirBytes value;
    return weir_store_get(call, weir_bytes(key, strlen(key)), &value);
}

/* What a timer does depends on the entries that its key has. */
static void obey_timer(WeirCall *call, WeirClock clock, int64_t time_ms)
{
    if (has(call, "spin")) {
        weir_set_timer(call, clock, time_ms);
        return;
    }
    say(call, text_of(clock == WEIR_WALL_CLOCK ? "alarm" : "timer"), time_ms);
    if (has(call, "repeat"))
        weir_set_timer(call, clock, time_ms + 1000);
    if (has(call, "poison")) {
        weir_store_put(call, weir_bytes("spoilt", 6), weir_bytes("", 0));
        weir_fail(call, "poisoned");
    }
}

#define SCALAR(text, function, ...)                                              \
    &(const WeirFunction)                                                        \
    {                                                                            \
        .kind = WEIR_SCALAR, .signature = (text), .run = (function), __VA_ARGS__ \
    }

static const WeirFunction *const functions[] = {
    SCALAR("ECHO(x " EVERY_TYPE ") RETURNS " EVERY_TYPE, echo, .flags = 0),
    SCALAR("DECIMAL_TEXT(x DECIMAL(30, 2)) RETURNS STRING", echo, .flags = 0),
    SCALAR("DAY_NUMBER(x DATE) RETURNS INT", echo, .flags = 0),
    SCALAR("IS_MISSING(x INT) RETURNS BOOLEAN", is_missing, .flags = WEIR_SEES_NULLS),
    SCALAR("TICKET() RETURNS BIGINT", ticket, .flags = WEIR_VOLATILE),
    SCALAR("MISTAKE(which STRING) RETURNS "
           "STRUCT<i INT, b BOOLEAN, t TIME, s STRING, n DECIMAL(3, 1), m MAP<STRING, INT>>",
           mistake, .flags = 0),
    &(const WeirFunction){.kind = WEIR_AGGREGATE,
                          .signature = "CHAIN(text STRING) RETURNS STRING",
                          .state_type = "STRING",
                          .add = chain_add,
                          .result = echo},
    &(const WeirFunction){.kind = WEIR_PROCESSOR,
                          .signature = "OBEY(action STRING, text STRING, number BIGINT) "
                                       "RETURNS STRUCT<said STRING, n BIGINT>",
                          .run = obey,
                          .on_timer = obey_timer},
    NULL,
};

WEIR_PLUGIN = {WEIR_PLUGIN_VERSION, .name = "probe", .functions = functions};
