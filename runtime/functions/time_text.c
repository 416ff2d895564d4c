/* Dates and times to and from text, and between time zones. */
#include <xxhash.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/thread.h"
#include "base/time_pattern.h"
#include "planner/expr.h"
#include "runtime/expr/text_builder.h"
#include "runtime/functions/families.h"

enum {
    CACHE_SLOTS = 512
};

/* What a text has been found to mean. */
typedef struct Meaning {
    Bytes text;
    const TimePattern *pattern; /* NULL until it is compiled. */
    bool has_zone;
    TimeZone zone;
} Meaning;

/* Patterns and zones may come from columns, so each thread remembers those it has met. It forgets
 * them all when half of the slots are used. */
typedef struct Cache {
    Arena arena;
    Meaning *slots[CACHE_SLOTS];
    size_t used; /* Slots, and patterns that did not compile. */
} Cache;

static _Thread_local Cache *thread_cache;

static void release_cache(void *cache)
{
    arena_free(&((Cache *)cache)->arena);
    free(cache);
}

static Cache *get_cache(void)
{
    if (thread_cache == NULL) {
        thread_cache = MEMORY_NEW(Cache);
        thread_on_exit(release_cache, thread_cache);
    }
    return thread_cache;
}

/* Borrowed until the next call. */
static Meaning *find_meaning(Cache *cache, Bytes text)
{
    if (cache->used >= CACHE_SLOTS / 2) {
        arena_reset(&cache->arena);
        memset((void *)cache->slots, 0, sizeof cache->slots);
        cache->used = 0;
    }
    size_t slot = XXH3_64bits(text.data, text.length) % CACHE_SLOTS;
    for (; cache->slots[slot] != NULL; slot = (slot + 1) % CACHE_SLOTS) {
        if (bytes_equal(cache->slots[slot]->text, text))
            return cache->slots[slot];
    }
    cache->used++;
    cache->slots[slot] = ARENA_NEW(&cache->arena, Meaning);
    cache->slots[slot]->text = arena_copy_bytes(&cache->arena, text);
    return cache->slots[slot];
}

static Status find_zone(Value id, TimeZone *zone, Error *err)
{
    Meaning *meaning = find_meaning(get_cache(), value_bytes(id));
    if (!meaning->has_zone)
        TRY(time_zone_find(value_bytes(id), &meaning->zone, err));
    meaning->has_zone = true;
    *zone = meaning->zone;
    return STATUS_OK;
}

/* The arguments are a value, a pattern, and perhaps a zone. */
static Status find_format(const BoundCall *call, const Value *arguments,
                          const TimePattern **pattern, TimeZone *zone, Error *err)
{
    *zone = TIME_ZONE_UTC;
    if (call->argument_count > 2)
        TRY(find_zone(arguments[2], zone, err));
    Cache *cache = get_cache();
    Meaning *meaning = find_meaning(cache, value_bytes(arguments[1]));
    if (meaning->pattern == NULL && time_pattern_compile(value_bytes(arguments[1]), &cache->arena,
                                                         &meaning->pattern, err) != STATUS_OK) {
        cache->used++;
        return STATUS_ERROR;
    }
    *pattern = meaning->pattern;
    return STATUS_OK;
}

static Value fail(const BoundCall *call, const Error *err, EvalContext *context)
{
    return eval_fail(context, "%s: %s", call->function->name, err->message);
}

static Status print_as(TypeKind kind, const BoundCall *call, const Value *arguments, Buffer *out,
                       Error *err)
{
    const TimePattern *pattern;
    TimeZone zone;
    TRY(find_format(call, arguments, &pattern, &zone, err));
    if (kind == TYPE_DATE)
        return time_pattern_print_date(pattern, arguments[0].integer, out, err);
    if (kind == TYPE_TIME)
        return time_pattern_print_time(pattern, arguments[0].integer, out, err);
    return time_pattern_print_timestamp(pattern, arguments[0].integer, zone, out, err);
}

static Status parse_as(TypeKind kind, const BoundCall *call, const Value *arguments,
                       int64_t *number, Error *err)
{
    const TimePattern *pattern;
    TimeZone zone;
    TRY(find_format(call, arguments, &pattern, &zone, err));
    if (kind == TYPE_DATE)
        return time_pattern_parse_date(pattern, value_bytes(arguments[0]), number, err);
    if (kind == TYPE_TIME)
        return time_pattern_parse_time(pattern, value_bytes(arguments[0]), number, err);
    return time_pattern_parse_timestamp(pattern, value_bytes(arguments[0]), zone, number, err);
}

/* The older functions hold a date in an INTEGER and a timestamp in a BIGINT. */
static TypeKind time_kind(const Type *type)
{
    if (type->kind == TYPE_INT)
        return TYPE_DATE;
    return type->kind == TYPE_BIGINT ? TYPE_TIMESTAMP : type->kind;
}

static Value format(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Buffer *printed = text_begin();
    Error err;
    if (print_as(time_kind(call->arguments[0]->type), call, arguments, printed, &err) != STATUS_OK)
        return fail(call, &err, context);
    return value_from_bytes(arena_copy_bytes(context->scratch, buffer_bytes(printed)));
}

static Value parse(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    int64_t number;
    Error err;
    if (parse_as(time_kind(call->result), call, arguments, &number, &err) != STATUS_OK)
        return fail(call, &err, context);
    return value_integer(number);
}

static Value convert_zone(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    TimeZone from;
    TimeZone to;
    Error err;
    if (find_zone(arguments[1], &from, &err) != STATUS_OK ||
        find_zone(arguments[2], &to, &err) != STATUS_OK)
        return fail(call, &err, context);
    int64_t time_ms = arguments[0].integer;
    int64_t from_offset_ms = time_zone_local_offset_seconds(from, time_ms) * SECOND_MS;
    if (__builtin_sub_overflow(time_ms, from_offset_ms, &time_ms) ||
        __builtin_add_overflow(time_ms, time_zone_offset_seconds(to, time_ms) * SECOND_MS,
                               &time_ms))
        return eval_fail(context, "the result of CONVERT_TZ is out of the range of a TIMESTAMP");
    return value_integer(time_ms);
}

const FunctionDef time_text_functions[] = {
    {
        .name = "FORMAT_DATE",
        .category = "DATE / TIME",
        .description = "Prints a date in a pattern of Java's DateTimeFormatter.",
        .example = {"FORMAT_DATE(CAST('2024-02-29' AS DATE), 'EEE d MMMM yyyy')",
                    "Thu 29 February 2024"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "date", .type = "DATE"},
                                                        {.name = "pattern", .type = "STRING"}},
                                         .result = "STRING",
                                         .evaluate = format}),
    },
    {
        .name = "FORMAT_TIME",
        .category = "DATE / TIME",
        .description = "Prints a time of day in a pattern of Java's DateTimeFormatter.",
        .example = {"FORMAT_TIME(CAST('17:05' AS TIME), 'h:mm a')", "5:05 PM"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "time", .type = "TIME"},
                                                        {.name = "pattern", .type = "STRING"}},
                                         .result = "STRING",
                                         .evaluate = format}),
    },
    {
        .name = "FORMAT_TIMESTAMP",
        .category = "DATE / TIME",
        .description = "Prints a timestamp in a pattern of Java's DateTimeFormatter, as the clocks "
                       "show it in the zone, or in UTC.",
        .example =
            {"FORMAT_TIMESTAMP(CAST('2024-07-01T12:00' AS TIMESTAMP), 'HH:mm z', 'Europe/Paris')",
             "14:00 CEST"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "timestamp", .type = "TIMESTAMP"},
                                                        {.name = "pattern", .type = "STRING"}},
                                         .result = "STRING",
                                         .evaluate = format},
                                        {.parameters = {{.name = "timestamp", .type = "TIMESTAMP"},
                                                        {.name = "pattern", .type = "STRING"},
                                                        {.name = "zone", .type = "STRING"}},
                                         .result = "STRING",
                                         .evaluate = format}),
    },
    {
        .name = "PARSE_DATE",
        .category = "DATE / TIME",
        .description = "Reads a date in a pattern of Java's DateTimeFormatter. What the pattern "
                       "leaves out is taken from 1970-01-01.",
        .example = {"PARSE_DATE('Mar 2024', 'MMM yyyy')", "2024-03-01"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "text", .type = "STRING"},
                                                        {.name = "pattern", .type = "STRING"}},
                                         .result = "DATE",
                                         .evaluate = parse}),
    },
    {
        .name = "PARSE_TIME",
        .category = "DATE / TIME",
        .description = "Reads a time of day in a pattern of Java's DateTimeFormatter.",
        .example = {"PARSE_TIME('5:05 PM', 'h:mm a')", "17:05"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "text", .type = "STRING"},
                                                        {.name = "pattern", .type = "STRING"}},
                                         .result = "TIME",
                                         .evaluate = parse}),
    },
    {
        .name = "PARSE_TIMESTAMP",
        .category = "DATE / TIME",
        .description = "Reads a timestamp in a pattern of Java's DateTimeFormatter. What the "
                       "pattern leaves out is taken from 1970-01-01T00:00. Text without a zone or "
                       "offset of its own is in the zone given, or in UTC.",
        .example = {"PARSE_TIMESTAMP('2024-07-01 09', 'yyyy-MM-dd HH', 'Asia/Tokyo')",
                    "2024-07-01T00:00:00.000"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "text", .type = "STRING"},
                                                        {.name = "pattern", .type = "STRING"}},
                                         .result = "TIMESTAMP",
                                         .evaluate = parse},
                                        {.parameters = {{.name = "text", .type = "STRING"},
                                                        {.name = "pattern", .type = "STRING"},
                                                        {.name = "zone", .type = "STRING"}},
                                         .result = "TIMESTAMP",
                                         .evaluate = parse}),
    },
    {
        .name = "DATETOSTRING",
        .category = "DATE / TIME",
        .description = "As FORMAT_DATE, for a number of days since 1970.",
        .example = {"DATETOSTRING(31, 'yyyy-MM-dd')", "1970-02-01"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "days", .type = "INTEGER"},
                                                        {.name = "pattern", .type = "STRING"}},
                                         .result = "STRING",
                                         .evaluate = format}),
    },
    {
        .name = "STRINGTODATE",
        .category = "DATE / TIME",
        .description = "As PARSE_DATE, but gives the number of days since 1970.",
        .example = {"STRINGTODATE('1970-02-01', 'yyyy-MM-dd')", "31"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "text", .type = "STRING"},
                                                        {.name = "pattern", .type = "STRING"}},
                                         .result = "INTEGER",
                                         .evaluate = parse}),
    },
    {
        .name = "TIMESTAMPTOSTRING",
        .category = "DATE / TIME",
        .description = "As FORMAT_TIMESTAMP, for a number of milliseconds since 1970.",
        .example = {"TIMESTAMPTOSTRING(1500, 'HH:mm:ss.SSS')", "00:00:01.500"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "milliseconds", .type = "BIGINT"},
                                                        {.name = "pattern", .type = "STRING"}},
                                         .result = "STRING",
                                         .evaluate = format},
                                        {.parameters = {{.name = "milliseconds", .type = "BIGINT"},
                                                        {.name = "pattern", .type = "STRING"},
                                                        {.name = "zone", .type = "STRING"}},
                                         .result = "STRING",
                                         .evaluate = format}),
    },
    {
        .name = "STRINGTOTIMESTAMP",
        .category = "DATE / TIME",
        .description = "As PARSE_TIMESTAMP, but gives the number of milliseconds since 1970.",
        .example = {"STRINGTOTIMESTAMP('1970-01-02', 'yyyy-MM-dd')", "86400000"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "text", .type = "STRING"},
                                                        {.name = "pattern", .type = "STRING"}},
                                         .result = "BIGINT",
                                         .evaluate = parse},
                                        {.parameters = {{.name = "text", .type = "STRING"},
                                                        {.name = "pattern", .type = "STRING"},
                                                        {.name = "zone", .type = "STRING"}},
                                         .result = "BIGINT",
                                         .evaluate = parse}),
    },
    {
        .name = "CONVERT_TZ",
        .category = "DATE / TIME",
        .description = "Takes a timestamp as what one zone's clocks show, and gives what another's "
                       "show at that instant.",
        .example = {"CONVERT_TZ(CAST('2024-07-01T12:00' AS TIMESTAMP), 'Europe/London', '-04:00')",
                    "2024-07-01T07:00:00.000"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "timestamp", .type = "TIMESTAMP"},
                                                        {.name = "from_zone", .type = "STRING"},
                                                        {.name = "to_zone", .type = "STRING"}},
                                         .result = "TIMESTAMP",
                                         .evaluate = convert_zone}),
    },
    {.name = NULL},
};
