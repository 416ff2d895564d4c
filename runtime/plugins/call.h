/* call.h: one call into a plug-in, from weir's side: what it has emitted, and whether it failed.
 * Nothing that it emits goes further until it has returned.
 *
 * Ownership: it lives on the caller's stack, and what it gathers in `arena`. */
#pragma once

#include "planner/declared.h"
#include "runtime/plugins/weir_plugin.h"

typedef struct KeyedState KeyedState;

typedef struct PluginCall {
    WeirCall handle;
    const FunctionDef *function;
    EvalContext *context; /* Takes the failure. */
    Arena *arena;
    const Type *emitted_type;
    bool failed;

    VECTOR(Value) emitted;

    /* For a processor; `state` is NULL in any other call. */
    KeyedState *state;
    int64_t timestamp_ms;
    int64_t stream_time_ms;
    VECTOR(int64_t) emitted_at_ms;
} PluginCall;

PluginCall plugin_call_begin(const FunctionDef *function, const Type *emitted_type,
                             EvalContext *context, Arena *arena);

const WeirValue *plugin_call_arguments(PluginCall *call, const Value *arguments);

static inline const WeirFunction *plugin_call_target(const PluginCall *call)
{
    return call->function->declared->implementation;
}
