/* Arithmetic on dates and times, and their numbers. */
#include "base/clock.h"
#include "runtime/functions/families.h"

static int64_t floor_divide(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static Value date_of_days(int64_t days, EvalContext *context)
{
    if (days < INT32_MIN || days > INT32_MAX)
        return eval_fail(context, "the DATE is out of range");
    return value_integer(days);
}

/* The arguments are a unit, in milliseconds, a count of them, and the time. */
static Value shift(const BoundCall *call, const Value *arguments, int64_t sign,
                   EvalContext *context)
{
    int64_t interval_ms = sign * arguments[0].integer * arguments[1].integer;
    int64_t time = arguments[2].integer;
    if (call->result->kind == TYPE_DATE) /* As in ksqlDB, part of a day counts for nothing. */
        return date_of_days(time + interval_ms / DAY_MS, context);
    if (__builtin_add_overflow(time, interval_ms, &time))
        return eval_fail(context, "the TIMESTAMP is out of range");
    if (call->result->kind == TYPE_TIME)
        time -= floor_divide(time, DAY_MS) * DAY_MS;
    return value_integer(time);
}

static Value add_interval(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return shift(call, arguments, 1, context);
}

static Value subtract_interval(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return shift(call, arguments, -1, context);
}

static Value now(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)arguments;
    (void)context;
    int64_t now_ms = clock_wall_ms();
    return value_integer(call->result->kind == TYPE_INT ? floor_divide(now_ms, DAY_MS) : now_ms);
}

#define SHIFTING(parameter, type, function)                                           \
    FUNCTION_OVERLOADS(                                                               \
        {{{"unit", FUNCTION_TIME_UNIT}, {"count", "INTEGER"}, {(parameter), (type)}}, \
         (type),                                                                      \
         (function)})

const FunctionDef time_functions[] = {
    {
        .name = "DATEADD",
        .category = "DATE / TIME",
        .description = "Adds whole days, in MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS.",
        .example = {"DATEADD(DAYS, 2, '2024-02-28')", "2024-03-01"},
        .overloads = SHIFTING("date", "DATE", add_interval),
    },
    {
        .name = "DATESUB",
        .category = "DATE / TIME",
        .description = "Subtracts whole days, in MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS.",
        .example = {"DATESUB(HOURS, 48, '2024-03-01')", "2024-02-28"},
        .overloads = SHIFTING("date", "DATE", subtract_interval),
    },
    {
        .name = "TIMEADD",
        .category = "DATE / TIME",
        .description = "Adds an interval to a time of day, going round at midnight.",
        .example = {"TIMEADD(HOURS, 2, '23:15:30')", "01:15:30"},
        .overloads = SHIFTING("time", "TIME", add_interval),
    },
    {
        .name = "TIMESUB",
        .category = "DATE / TIME",
        .description = "Subtracts an interval from a time of day, going round at midnight.",
        .example = {"TIMESUB(MINUTES, 20, '00:15:30')", "23:55:30"},
        .overloads = SHIFTING("time", "TIME", subtract_interval),
    },
    {
        .name = "TIMESTAMPADD",
        .category = "DATE / TIME",
        .description = "Adds MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS to a timestamp.",
        .example = {"TIMESTAMPADD(SECONDS, 90, '2024-01-01T00:00')", "2024-01-01T00:01:30.000"},
        .overloads = SHIFTING("timestamp", "TIMESTAMP", add_interval),
    },
    {
        .name = "TIMESTAMPSUB",
        .category = "DATE / TIME",
        .description = "Subtracts MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS from a timestamp.",
        .example = {"TIMESTAMPSUB(DAYS, 1, '2024-01-01T00:00')", "2023-12-31T00:00:00.000"},
        .overloads = SHIFTING("timestamp", "TIMESTAMP", subtract_interval),
    },
    {
        .name = "UNIX_DATE",
        .category = "DATE / TIME",
        .description = "The days from 1970 to a date, or to today in UTC.",
        .example = {"UNIX_DATE('1970-02-01')", "31"},
        .is_volatile = true,
        .overloads = FUNCTION_OVERLOADS({.result = "INTEGER", .evaluate = now},
                                        {{{"date", "DATE"}}, "INTEGER", function_first_argument}),
    },
    {
        .name = "UNIX_TIMESTAMP",
        .category = "DATE / TIME",
        .description = "The milliseconds from 1970 to a timestamp, or to now.",
        .example = {"UNIX_TIMESTAMP('1970-01-01T00:00:02')", "2000"},
        .is_volatile = true,
        .overloads =
            FUNCTION_OVERLOADS({.result = "BIGINT", .evaluate = now},
                               {{{"timestamp", "TIMESTAMP"}}, "BIGINT", function_first_argument}),
    },
    {
        .name = "FROM_DAYS",
        .category = "DATE / TIME",
        .description = "The date that is so many days from 1970.",
        .example = {"FROM_DAYS(31)", "1970-02-01"},
        .overloads = FUNCTION_OVERLOADS({{{"days", "INTEGER"}}, "DATE", function_first_argument}),
    },
    {
        .name = "FROM_UNIXTIME",
        .category = "DATE / TIME",
        .description = "The timestamp that is so many milliseconds from 1970.",
        .example = {"FROM_UNIXTIME(2000)", "1970-01-01T00:00:02.000"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"milliseconds", "BIGINT"}}, "TIMESTAMP", function_first_argument}),
    },
    {.name = NULL},
};
