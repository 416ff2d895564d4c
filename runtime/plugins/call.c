#include "runtime/plugins/call.h"

#include "base/clock.h"
#include "runtime/plugins/keyed_state.h"
#include "runtime/plugins/native.h"
#include "runtime/plugins/values.h"

static void fail(WeirCall *handle, const char *message)
{
    PluginCall *call = (PluginCall *)handle;
    if (!call->failed)
        eval_fail(call->context, "%s: %s", call->function->name, native_text(message, call->arena));
    call->failed = true;
}

static void *allocate(WeirCall *handle, size_t size)
{
    return arena_allocate(((PluginCall *)handle)->arena, size);
}

/* NULL if the call has failed, as it does here unless it is a processor's. */
static PluginCall *processor_call(WeirCall *handle)
{
    PluginCall *call = (PluginCall *)handle;
    if (call->state == NULL)
        fail(handle, "only a processor has timestamps, timers and a store");
    return call->failed ? NULL : call;
}

static bool gather(PluginCall *call, const WeirValue *given)
{
    Value value;
    Error err;
    if (plugin_value_import(call->emitted_type, given, call->arena, &value, &err) != STATUS_OK) {
        fail(&call->handle,
             arena_format(call->arena, "what it emits does not fit its type: %s", err.message));
        return false;
    }
    VECTOR_PUSH_IN(call->arena, &call->emitted, value);
    return true;
}

static void emit_at(WeirCall *handle, const WeirValue *value, int64_t timestamp_ms)
{
    PluginCall *call = processor_call(handle);
    if (timestamp_ms < 0)
        fail(handle, "a row's timestamp must not be negative");
    else if (call != NULL && gather(call, value))
        VECTOR_PUSH_IN(call->arena, &call->emitted_at_ms, timestamp_ms);
}

static void emit(WeirCall *handle, const WeirValue *value)
{
    PluginCall *call = (PluginCall *)handle;
    if (call->state != NULL)
        emit_at(handle, value, call->timestamp_ms);
    else if (!call->failed)
        gather(call, value);
}

static int64_t timestamp(WeirCall *handle)
{
    processor_call(handle);
    return ((PluginCall *)handle)->timestamp_ms;
}

static bool read_clock(WeirCall *handle, WeirClock given, TimerClock *clock)
{
    *clock = given == WEIR_WALL_CLOCK ? TIMER_WALL_CLOCK : TIMER_STREAM_TIME;
    if (given != WEIR_WALL_CLOCK && given != WEIR_STREAM_TIME)
        fail(handle, "a clock must be WEIR_STREAM_TIME or WEIR_WALL_CLOCK");
    return processor_call(handle) != NULL;
}

static int64_t now(WeirCall *handle, WeirClock given)
{
    TimerClock clock;
    read_clock(handle, given, &clock);
    return clock == TIMER_WALL_CLOCK ? clock_wall_ms() : ((PluginCall *)handle)->stream_time_ms;
}

/* A failure of the store is the query's, and the state remembers it. This only ends the call. */
static bool store_holds_up(PluginCall *call, Status status)
{
    call->failed = status != STATUS_OK;
    return !call->failed;
}

static void set_timer(WeirCall *handle, WeirClock given, int64_t time_ms)
{
    PluginCall *call = (PluginCall *)handle;
    TimerClock clock;
    if (!read_clock(handle, given, &clock) || call->stream_time_ms == WEIR_END_OF_TIME)
        return;
    if (plugin_call_target(call)->on_timer == NULL)
        fail(handle, "it sets a timer, and has no on_timer");
    else if (time_ms < 0)
        fail(handle, "a timer's time must not be negative");
    else if (!keyed_state_admits_timer(call->state, clock, time_ms))
        fail(handle, "its timers keep setting timers that are already due");
    else
        store_holds_up(call, keyed_state_write_timer(call->state, clock, time_ms, true));
}

static void cancel_timer(WeirCall *handle, WeirClock given, int64_t time_ms)
{
    PluginCall *call = (PluginCall *)handle;
    TimerClock clock;
    if (read_clock(handle, given, &clock) && time_ms >= 0)
        store_holds_up(call, keyed_state_write_timer(call->state, clock, time_ms, false));
}

static Bytes bytes_in(WeirBytes given)
{
    return (Bytes){given.length > 0 ? given.data : "", given.length};
}

static WeirBytes bytes_out(Bytes bytes)
{
    return weir_bytes(bytes.data, bytes.length);
}

static bool store_get(WeirCall *handle, WeirBytes key, WeirBytes *value)
{
    PluginCall *call = processor_call(handle);
    Bytes found = BYTES_ABSENT;
    if (call != NULL)
        store_holds_up(call, keyed_state_get(call->state, bytes_in(key), &found));
    *value = bytes_out(found);
    return found.data != NULL;
}

static void store_put(WeirCall *handle, WeirBytes key, WeirBytes value)
{
    PluginCall *call = processor_call(handle);
    if (call != NULL)
        store_holds_up(call, keyed_state_write(call->state, bytes_in(key), bytes_in(value)));
}

static void store_delete(WeirCall *handle, WeirBytes key)
{
    PluginCall *call = processor_call(handle);
    if (call != NULL)
        store_holds_up(call, keyed_state_write(call->state, bytes_in(key), BYTES_ABSENT));
}

static bool store_seek(WeirCall *handle, WeirBytes from, bool inclusive, WeirEntry *entry)
{
    PluginCall *call = processor_call(handle);
    Bytes key = BYTES_ABSENT;
    Bytes value = BYTES_ABSENT;
    if (call != NULL)
        store_holds_up(call,
                       keyed_state_seek(call->state, bytes_in(from), inclusive, &key, &value));
    *entry = (WeirEntry){bytes_out(key), bytes_out(value)};
    return key.data != NULL;
}

static const WeirHost host = {
    .emit = emit,
    .fail = fail,
    .allocate = allocate,
    .timestamp = timestamp,
    .emit_at = emit_at,
    .now = now,
    .set_timer = set_timer,
    .cancel_timer = cancel_timer,
    .store_get = store_get,
    .store_put = store_put,
    .store_delete = store_delete,
    .store_seek = store_seek,
};

PluginCall plugin_call_begin(const FunctionDef *function, const Type *emitted_type,
                             EvalContext *context, Arena *arena)
{
    return (PluginCall){
        .handle = {&host},
        .function = function,
        .context = context,
        .arena = arena,
        .emitted_type = emitted_type,
    };
}

const WeirValue *plugin_call_arguments(PluginCall *call, const Value *arguments)
{
    Schema parameters = call->function->declared->parameters;
    WeirValue *exported = arena_allocate(call->arena, parameters.count * sizeof *exported);
    for (size_t i = 0; i < parameters.count; i++)
        exported[i] = plugin_value_export(parameters.columns[i].type, arguments[i], call->arena);
    return exported;
}
