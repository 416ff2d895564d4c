#include "runtime/plugins/native.h"

#include <inttypes.h>

#include "base/utf8.h"
#include "runtime/plugins/call.h"
#include "runtime/plugins/values.h"

const char *native_text(const char *text, Arena *arena)
{
    Buffer escaped = {0};
    utf8_print_escaped(&escaped, bytes_of(text != NULL ? text : ""));
    const char *copy = arena_copy_text(arena, buffer_text(&escaped));
    buffer_free(&escaped);
    return copy;
}

static Value last_emitted(const PluginCall *call, Value otherwise)
{
    if (call->failed || call->emitted.count == 0)
        return otherwise;
    return call->emitted.items[call->emitted.count - 1];
}

static Value evaluate(const BoundCall *bound, const Value *arguments, EvalContext *context)
{
    PluginCall call = plugin_call_begin(bound->function, bound->result, context, context->scratch);
    plugin_call_target(&call)->run(&call.handle, plugin_call_arguments(&call, arguments));
    if (bound->function->kind == FUNCTION_TABLE && !call.failed)
        return value_from_items(call.emitted.items, call.emitted.count);
    return last_emitted(&call, VALUE_NULL);
}

static PluginCall begin_step(const BoundCall *bound, EvalContext *context)
{
    return plugin_call_begin(bound->function, bound->state_types[0], context, context->scratch);
}

static WeirValue export_state(const BoundCall *bound, const Value *state, EvalContext *context)
{
    return plugin_value_export(bound->state_types[0], *state, context->scratch);
}

static void add(const BoundCall *bound, Value *state, const Value *arguments, EvalContext *context)
{
    PluginCall call = begin_step(bound, context);
    WeirValue before = export_state(bound, state, context);
    plugin_call_target(&call)->add(&call.handle, &before, plugin_call_arguments(&call, arguments));
    *state = last_emitted(&call, *state);
}

static void retract(const BoundCall *bound, Value *state, const Value *arguments,
                    EvalContext *context)
{
    PluginCall call = begin_step(bound, context);
    WeirValue before = export_state(bound, state, context);
    plugin_call_target(&call)->retract(&call.handle, &before,
                                       plugin_call_arguments(&call, arguments));
    *state = last_emitted(&call, *state);
}

static void merge(const BoundCall *bound, Value *state, const Value *later_state,
                  EvalContext *context)
{
    PluginCall call = begin_step(bound, context);
    WeirValue before = export_state(bound, state, context);
    WeirValue later = export_state(bound, later_state, context);
    plugin_call_target(&call)->merge(&call.handle, &before, &later);
    *state = last_emitted(&call, *state);
}

static Value result(const BoundCall *bound, const Value *state, EvalContext *context)
{
    PluginCall call = plugin_call_begin(bound->function, bound->result, context, context->scratch);
    WeirValue exported = export_state(bound, state, context);
    plugin_call_target(&call)->result(&call.handle, &exported);
    return last_emitted(&call, VALUE_NULL);
}

static Status read_kind(WeirKind given, FunctionKind *kind, Error *err)
{
    static const FunctionKind kinds[] = {
        [WEIR_SCALAR] = FUNCTION_SCALAR,
        [WEIR_AGGREGATE] = FUNCTION_AGGREGATE,
        [WEIR_TABLE] = FUNCTION_TABLE,
        [WEIR_PROCESSOR] = FUNCTION_PROCESSOR,
    };
    if (given < WEIR_SCALAR || given >= COUNT_OF(kinds))
        return error_set(err, ERROR_REQUEST, "its kind, %" PRIu32 ", is none that weir knows",
                         given);
    *kind = kinds[given];
    return STATUS_OK;
}

static Status check_members(const WeirFunction *described, Error *err)
{
    bool aggregates = described->kind == WEIR_AGGREGATE;
    const struct {
        const char *name;
        bool is_set;
        bool is_needed;
        bool is_allowed;
    } members[] = {
        {"signature", described->signature != NULL, true, true},
        {"flags", described->flags != 0, false, described->kind == WEIR_SCALAR},
        {"run", described->run != NULL, !aggregates, !aggregates},
        {"state_type", described->state_type != NULL, aggregates, aggregates},
        {"add", described->add != NULL, aggregates, aggregates},
        {"retract", described->retract != NULL, false, aggregates},
        {"merge", described->merge != NULL, false, aggregates},
        {"result", described->result != NULL, aggregates, aggregates},
        {"on_timer", described->on_timer != NULL, false, described->kind == WEIR_PROCESSOR},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (members[i].is_set ? !members[i].is_allowed : members[i].is_needed)
            return error_set(err, ERROR_REQUEST, "a function of its kind must %s `%s`",
                             members[i].is_set ? "not have" : "have", members[i].name);
    }
    if ((described->flags & ~(uint32_t)(WEIR_SEES_NULLS | WEIR_VOLATILE)) != 0)
        return error_set(err, ERROR_REQUEST, "it has flags that weir does not know");
    return STATUS_OK;
}

Status native_function_new(const WeirFunction *described, const char *plugin, Arena *arena,
                           const FunctionDef **function, Error *err)
{
    FunctionDeclaration declaration = {
        .signature = described->signature,
        .plugin = plugin,
        .state_type = described->state_type,
        .retracts = described->retract != NULL,
        .merges = described->merge != NULL,
    };
    TRY(read_kind(described->kind, &declaration.kind, err));
    TRY(check_members(described, err));
    FunctionDef *made;
    DeclaredFunction *declared;
    TRY(declared_function_new(&declaration, arena, &made, &declared, err));
    made->description = native_text(described->description, arena);
    made->sees_nulls = (described->flags & WEIR_SEES_NULLS) != 0;
    made->is_volatile = (described->flags & WEIR_VOLATILE) != 0;
    declared->implementation = described;
    declared->evaluate = evaluate;
    declared->aggregate.add = add;
    declared->aggregate.remove = declaration.retracts ? retract : NULL;
    declared->aggregate.merge = declaration.merges ? merge : NULL;
    declared->aggregate.result = result;
    *function = made;
    return STATUS_OK;
}
