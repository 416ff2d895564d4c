#include "runtime/formats/protobuf/binding.h"

#include <strings.h>

#include "runtime/formats/protobuf/infer.h"

/* What a value may be paired with: a field, or a whole oneof. */
typedef struct Candidate {
    const char *name;
    const ProtoField *field;
    const ProtoOneof *oneof;
    bool is_taken;
} Candidate;

typedef VECTOR(Candidate) Candidates;

static int compare_candidates(const void *a, const void *b)
{
    const char *left = ((const Candidate *)a)->name;
    const char *right = ((const Candidate *)b)->name;
    int order = strcasecmp(left, right);
    return order != 0 ? order : strcmp(left, right);
}

/* Where those that have this name in any case start, among sorted candidates. */
static size_t find_first(const Candidates *candidates, const char *name)
{
    size_t low = 0;
    size_t high = candidates->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcasecmp(candidates->items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Status take(Candidates *candidates, const char *name, bool is_exact, Candidate **found,
                   Error *err)
{
    for (size_t i = find_first(candidates, name);
         i < candidates->count && strcasecmp(candidates->items[i].name, name) == 0; i++) {
        Candidate *candidate = &candidates->items[i];
        if (candidate->is_taken || (is_exact && strcmp(candidate->name, name) != 0))
            continue;
        if (*found != NULL)
            return error_set(err, ERROR_STATEMENT, "%s could be either of the fields `%s` and `%s`",
                             name, (*found)->name, candidate->name);
        candidate->is_taken = true;
        *found = candidate;
    }
    return STATUS_OK;
}

/* Finds the candidate for each of the STRUCT's fields, or leaves NULL. */
static Status match(const Type *type, Candidates *candidates, Candidate **matches, Error *err)
{
    if (candidates->count > 0)
        qsort(candidates->items, candidates->count, sizeof(Candidate), compare_candidates);
    for (size_t slot = 0; slot < type->field_count; slot++)
        TRY(take(candidates, type->fields[slot].name, true, &matches[slot], err));
    for (size_t slot = 0; slot < type->field_count; slot++) {
        if (matches[slot] == NULL)
            TRY(take(candidates, type->fields[slot].name, false, &matches[slot], err));
    }
    return STATUS_OK;
}

static ProtoBindings bindings_new(const ProtoMessage *message, size_t slot_count, Arena *arena)
{
    ProtoBindings bindings = {ARENA_ARRAY(arena, ProtoBinding, message->fields.count), slot_count};
    for (size_t i = 0; i < message->fields.count; i++) {
        const ProtoField *field = &message->fields.items[i];
        bindings.by_field[i] = (ProtoBinding){.field = field, .name = field->name};
    }
    return bindings;
}

static Status bind(const ProtoMessage *message, ProtoBinding binding, ProtoBindings *bindings,
                   Error *err)
{
    ProtoBinding *place = &bindings->by_field[binding.field - message->fields.items];
    if (place->type != NULL)
        return error_set(err, ERROR_STATEMENT,
                         "field %s is declared both by itself and in the STRUCT of its oneof",
                         binding.field->name);
    *place = binding;
    return STATUS_OK;
}

static Status bind_oneof(const ProtoMessage *message, const ProtoOneof *oneof, TypeField whole,
                         size_t slot, Arena *arena, ProtoBindings *bindings, Error *err)
{
    if (whole.type->kind != TYPE_STRUCT)
        return error_set(err, ERROR_STATEMENT, "%s must be a STRUCT, since it is the oneof %s",
                         whole.name, oneof->name);
    Candidates candidates = {0};
    for (size_t i = 0; i < message->fields.count; i++) {
        const ProtoField *field = &message->fields.items[i];
        if (field->oneof == oneof)
            VECTOR_PUSH_IN(arena, &candidates, (Candidate){.name = field->name, .field = field});
    }
    Candidate **matches = ARENA_ARRAY(arena, Candidate *, whole.type->field_count);
    TRY(match(whole.type, &candidates, matches, err));
    for (size_t i = 0; i < whole.type->field_count; i++) {
        TypeField choice = whole.type->fields[i];
        if (matches[i] == NULL) {
            bindings->unbound_name = choice.name;
            continue;
        }
        ProtoBinding binding = {matches[i]->field, choice.type, choice.name, slot, whole.type, i};
        TRY(bind(message, binding, bindings, err));
    }
    return STATUS_OK;
}

/* A oneof's number changes when another version of the schema has more oneofs before it. */
static void match_renumbered_oneofs(const Type *type, Candidates *candidates, Candidate **matches)
{
    for (size_t i = 0; i < candidates->count; i++) {
        Candidate *candidate = &candidates->items[i];
        if (candidate->oneof == NULL)
            continue;
        for (size_t slot = 0; slot < type->field_count && !candidate->is_taken; slot++) {
            if (matches[slot] != NULL || type->fields[slot].type->kind != TYPE_STRUCT ||
                !proto_is_oneof_column_name(candidate->oneof, type->fields[slot].name))
                continue;
            candidate->is_taken = true;
            matches[slot] = candidate;
        }
    }
}

Status proto_bind_struct(const ProtoMessage *message, const Type *type, Arena *arena,
                         ProtoBindings *bindings, Error *err)
{
    Candidates candidates = {0};
    for (size_t i = 0; i < message->oneofs.count; i++) {
        const ProtoOneof *oneof = message->oneofs.items[i];
        VECTOR_PUSH_IN(arena, &candidates,
                       (Candidate){.name = proto_oneof_column_name(oneof, arena), .oneof = oneof});
    }
    for (size_t i = 0; i < message->fields.count; i++) {
        const ProtoField *field = &message->fields.items[i];
        VECTOR_PUSH_IN(arena, &candidates, (Candidate){.name = field->name, .field = field});
    }
    *bindings = bindings_new(message, type->field_count, arena);
    Candidate **matches = ARENA_ARRAY(arena, Candidate *, type->field_count);
    TRY(match(type, &candidates, matches, err));
    match_renumbered_oneofs(type, &candidates, matches);
    for (size_t slot = 0; slot < type->field_count; slot++) {
        TypeField value = type->fields[slot];
        if (matches[slot] == NULL)
            bindings->unbound_name = value.name;
        else if (matches[slot]->oneof != NULL)
            TRY(bind_oneof(message, matches[slot]->oneof, value, slot, arena, bindings, err));
        else
            TRY(bind(message, (ProtoBinding){matches[slot]->field, value.type, value.name, slot},
                     bindings, err));
    }
    return STATUS_OK;
}

ProtoBindings proto_bind_parts(const ProtoMessage *message, const Type *type, Arena *arena)
{
    ProtoBindings bindings = bindings_new(message, message->fields.count, arena);
    for (size_t i = 0; i < message->fields.count; i++) {
        ProtoBinding *binding = &bindings.by_field[i];
        binding->slot = i;
        if (message->meaning == PROTO_PLAIN)
            binding->type = i == 0 ? type->key : type->element;
        else if (message->meaning == PROTO_WRAPPER)
            binding->type = type;
        else
            binding->type =
                type_simple(binding->field->type == PROTO_BYTES ? TYPE_BYTES : TYPE_BIGINT);
    }
    return bindings;
}

void proto_fill_misfit(Error *err, const ProtoField *field, const Type *type)
{
    error_fill(err, ERROR_STATEMENT, (Span){0}, "type %s does not go with the field `%s%s %s`",
               type_kind_name(type->kind), field->label == PROTO_REPEATED ? "repeated " : "",
               proto_field_type_name(field), field->name);
}
