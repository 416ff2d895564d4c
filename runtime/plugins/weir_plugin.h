/* weir_plugin.h: all that a native plug-in for weir needs. It is C11, and also valid C++.
 *
 * A plug-in is a shared library that links against nothing of weir's. It describes its functions in
 * constant structs, and lists them with WEIR_PLUGIN:
 *
 *   static void twice(WeirCall *call, const WeirValue *arguments)
 *   {
 *       weir_emit(call, weir_integer(2 * arguments[0].integer));
 *   }
 *
 *   static const WeirFunction twice_function = {
 *       .kind = WEIR_SCALAR, .signature = "TWICE(n INT) RETURNS BIGINT", .run = twice};
 *
 *   static const WeirFunction *const functions[] = {&twice_function, NULL};
 *   WEIR_PLUGIN = {WEIR_PLUGIN_VERSION, .name = "mine", .functions = functions};
 *
 * Compatibility: a plug-in that is built against this header loads in every later weir. A new
 * version only adds constants, and members at the ends of WeirPlugin, WeirFunction and WeirHost,
 * which weir reads only from plug-ins of that version. The other structs never change.
 *
 * Ownership: whatever weir hands to a callback, the WeirCall included, is valid until the callback
 * returns. Whatever a callback hands to weir is copied before the weir_ function returns, so it may
 * be on the stack. The descriptions must last as long as the process: nothing is ever unloaded.
 *
 * Threading: callbacks run on any of weir's threads, and many at once, even for one function. Only
 * the calling thread may use a WeirCall. Static data must be constant, or guarded by the plug-in,
 * and takes no part in recovery. A callback holds up other queries for as long as it runs, so it
 * should not block. It must not throw or jump out, and a crash in it ends the server.
 *
 * Failure: a call fails through weir_fail, or by misusing a function here, or by giving a value
 * that does not fit its type. All that it did is then undone, what it goes on to do is ignored, and
 * the query's error policy applies. So there is no status to check. */
#ifndef WEIR_PLUGIN_H
#define WEIR_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEIR_PLUGIN_VERSION 1

/* Values */

/* One SQL value. Its type is the one that the signature gives for its place. Zeroed, it is NULL.
 *
 *   BOOLEAN        `integer`, 0 or 1
 *   INT, BIGINT    `integer`
 *   DATE           `integer`, days since 1970
 *   TIME           `integer`, milliseconds since midnight
 *   TIMESTAMP      `integer`, milliseconds since 1970
 *   DOUBLE         `real`
 *   STRING, BYTES  `length` bytes at `data`, with no NUL at the end. A STRING is valid UTF-8.
 *   DECIMAL        The same, as text: "-12.50". weir rounds a result to its scale, half up.
 *   ARRAY          `length` elements at `items`
 *   MAP            `length` entries at `items`: key, value, key, value. No key appears twice.
 *   STRUCT         `length` fields at `items`, in the type's order */
typedef struct WeirValue {
    union {
        int64_t integer;
        double real;
        const char *data;
        const struct WeirValue *items;
    };
    size_t length;
    bool present; /* False for NULL, when the other members mean nothing. */
} WeirValue;

static inline WeirValue weir_null(void)
{
    WeirValue value = {{0}, 0, false};
    return value;
}

static inline WeirValue weir_integer(int64_t integer)
{
    WeirValue value = {{integer}, 0, true};
    return value;
}

static inline WeirValue weir_double(double real)
{
    WeirValue value = {{0}, 0, true};
    value.real = real;
    return value;
}

/* A STRING, BYTES or DECIMAL. */
static inline WeirValue weir_text(const char *data, size_t length)
{
    WeirValue value = {{0}, length, true};
    value.data = data;
    return value;
}

/* An ARRAY, MAP or STRUCT. */
static inline WeirValue weir_items(const WeirValue *items, size_t length)
{
    WeirValue value = {{0}, length, true};
    value.items = items;
    return value;
}

/* A key or a value in a processor's store. `data` is not aligned. */
typedef struct WeirBytes {
    const void *data;
    size_t length;
} WeirBytes;

static inline WeirBytes weir_bytes(const void *data, size_t length)
{
    WeirBytes bytes = {data, length};
    return bytes;
}

typedef struct WeirEntry {
    WeirBytes key;
    WeirBytes value;
} WeirEntry;

/* What a plug-in supplies */

typedef struct WeirCall WeirCall;

typedef uint32_t WeirKind;
enum {
    WEIR_SCALAR = 1,
    WEIR_AGGREGATE = 2,
    WEIR_TABLE = 3,     /* Gives any number of values for one row, in a SELECT, as EXPLODE does. */
    WEIR_PROCESSOR = 4, /* Turns one stream into another, as FROM name(stream, arguments). */
};

/* Flags, for scalar functions only. */
enum {
    /* Otherwise the result is NULL, with no call, if any argument is. Other kinds see every NULL.
     */
    WEIR_SEES_NULLS = 1,
    /* The same arguments may give another result. Otherwise weir may reuse one. */
    WEIR_VOLATILE = 2,
};

typedef uint32_t WeirClock;
enum {
    WEIR_STREAM_TIME = 1, /* The highest timestamp that the processor has seen in its partition. */
    WEIR_WALL_CLOCK = 2,
};

/* When a batch has read all its input, stream time jumps to this. The timers on it fire, and no
 * more can be set. Those on the wall clock never fire. */
#define WEIR_END_OF_TIME INT64_MAX

/* Members that its kind does not use must be zero. */
typedef struct WeirFunction {
    WeirKind kind;
    uint32_t flags;
    /* As in CREATE FUNCTION: "NAME(a INT, b ARRAY<STRING>) RETURNS DOUBLE". A table function
     * returns the type of each value. A processor leaves out its stream, and returns a STRUCT whose
     * fields are the columns that it adds to the stream's key. */
    const char *signature;
    const char *description; /* Optional, for DESCRIBE FUNCTION. */

    /* All kinds but aggregates: called for each row, with an argument for each parameter. A scalar
     * function's result is the last value that it emits, or NULL. */
    void (*run)(WeirCall *call, const WeirValue *arguments);

    /* Aggregates. A group's state is one value of the SQL type `state_type`, and starts as NULL.
     * The first three callbacks emit the next state, or nothing to leave it as it is. */
    const char *state_type;
    void (*add)(WeirCall *call, const WeirValue *state, const WeirValue *arguments);
    /* Optional: takes back what was added, so that it can aggregate a table. */
    void (*retract)(WeirCall *call, const WeirValue *state, const WeirValue *arguments);
    /* Optional: joins the states of two windows, so that it can aggregate sessions. */
    void (*merge)(WeirCall *call, const WeirValue *state, const WeirValue *later_state);
    void (*result)(WeirCall *call, const WeirValue *state); /* Emits the group's result. */

    /* Processors. Optional: a timer has come due, and is gone. */
    void (*on_timer)(WeirCall *call, WeirClock clock, int64_t time_ms);
} WeirFunction;

typedef struct WeirPlugin {
    uint32_t version; /* WEIR_PLUGIN_VERSION. It is the first member in every version. */
    const char *name;
    const char *release;                  /* Optional: the plug-in's own version, to be shown. */
    const WeirFunction *const *functions; /* Ends with NULL. */
    /* Optional: called once, before any other callback. It returns NULL, or else why it cannot
     * work, and then weir does not start. */
    const char *(*start)(void);
} WeirPlugin;

/* The one symbol that weir looks for. Define it with WEIR_PLUGIN = {...}; */
__attribute__((visibility("default"))) extern const WeirPlugin weir_plugin;
#define WEIR_PLUGIN const WeirPlugin weir_plugin

/* What weir supplies. Call it through the functions below. */

typedef struct WeirHost {
    void (*emit)(WeirCall *call, const WeirValue *value);
    void (*fail)(WeirCall *call, const char *message);
    void *(*allocate)(WeirCall *call, size_t size);
    int64_t (*timestamp)(WeirCall *call);
    void (*emit_at)(WeirCall *call, const WeirValue *value, int64_t timestamp_ms);
    int64_t (*now)(WeirCall *call, WeirClock clock);
    void (*set_timer)(WeirCall *call, WeirClock clock, int64_t time_ms);
    void (*cancel_timer)(WeirCall *call, WeirClock clock, int64_t time_ms);
    bool (*store_get)(WeirCall *call, WeirBytes key, WeirBytes *value);
    void (*store_put)(WeirCall *call, WeirBytes key, WeirBytes value);
    void (*store_delete)(WeirCall *call, WeirBytes key);
    bool (*store_seek)(WeirCall *call, WeirBytes from, bool inclusive, WeirEntry *entry);
} WeirHost;

struct WeirCall {
    const WeirHost *host;
};

/* Gives a result, a state or a row. A processor's row has the key and timestamp of the call. */
static inline void weir_emit(WeirCall *call, WeirValue value)
{
    call->host->emit(call, &value);
}

/* The callback should return soon after. The first failure is the one that is reported. */
static inline void weir_fail(WeirCall *call, const char *message)
{
    call->host->fail(call, message);
}

/* Memory for the rest of the call, aligned for any type and not zeroed. Never NULL. */
static inline void *weir_allocate(WeirCall *call, size_t size)
{
    return call->host->allocate(call, size);
}

/* The rest is for processors. Each call is on behalf of one key of the stream, and sees only that
 * key's store and timers. Calls for one key never overlap. Store and timers are committed and
 * recovered together with the query's input and output. Times are milliseconds since 1970. */

/* Of the row in hand, or the time that the timer was set for. */
static inline int64_t weir_timestamp(WeirCall *call)
{
    return call->host->timestamp(call);
}

/* As weir_emit, with another timestamp, which must not be negative. */
static inline void weir_emit_at(WeirCall *call, WeirValue value, int64_t timestamp_ms)
{
    call->host->emit_at(call, &value, timestamp_ms);
}

/* Stream time is -1 until it has begun. */
static inline int64_t weir_now(WeirCall *call, WeirClock clock)
{
    return call->host->now(call, clock);
}

/* Has `on_timer` called once, after the clock has reached `time_ms`, which must not be negative.
 * Setting a timer that is already set changes nothing, nor does cancelling one that is not. */
static inline void weir_set_timer(WeirCall *call, WeirClock clock, int64_t time_ms)
{
    call->host->set_timer(call, clock, time_ms);
}

static inline void weir_cancel_timer(WeirCall *call, WeirClock clock, int64_t time_ms)
{
    call->host->cancel_timer(call, clock, time_ms);
}

/* False if the key has no value. Keys and values may be empty. */
static inline bool weir_store_get(WeirCall *call, WeirBytes key, WeirBytes *value)
{
    return call->host->store_get(call, key, value);
}

static inline void weir_store_put(WeirCall *call, WeirBytes key, WeirBytes value)
{
    call->host->store_put(call, key, value);
}

static inline void weir_store_delete(WeirCall *call, WeirBytes key)
{
    call->host->store_delete(call, key);
}

/* Finds the first entry whose key is `from` or greater, or returns false. Keys are ordered byte by
 * byte, unsigned, and a prefix comes first. */
static inline bool weir_store_first(WeirCall *call, WeirBytes from, WeirEntry *entry)
{
    return call->host->store_seek(call, from, true, entry);
}

/* Moves *entry on to the next key. The store may be changed between steps. */
static inline bool weir_store_next(WeirCall *call, WeirEntry *entry)
{
    return call->host->store_seek(call, entry->key, false, entry);
}

#ifdef __cplusplus
}
#endif

#endif
