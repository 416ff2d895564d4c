/* binding.h: pairs a message's fields with the values of a row or a STRUCT, for the decoder and the
 * encoder alike. Bindings live in the arena. Safe on any thread. */
#pragma once

#include "base/type.h"
#include "runtime/formats/protobuf/descriptor.h"

typedef struct ProtoBinding {
    const ProtoField *field;
    const Type *type; /* NULL if no value goes with the field. */
    const char *name; /* For errors. */
    size_t slot;
    /* If the slot holds a STRUCT for the field's whole oneof: that, and the place in it. */
    const Type *oneof_type;
    size_t choice;
} ProtoBinding;

typedef struct ProtoBindings {
    ProtoBinding *by_field; /* In the message's order. */
    size_t slot_count;
    const char *unbound_name; /* Of a value that no field goes with, or NULL. */
} ProtoBindings;

/* By name: the same one, or else the only one in another case. A oneof's fields go with the fields
 * of a STRUCT named as infer.h does it, or else with values of their own. */
Status proto_bind_struct(const ProtoMessage *message, const Type *type, Arena *arena,
                         ProtoBindings *bindings, Error *err);

/* For a message that is no STRUCT to SQL: a MAP's entry has the key and the value, a wrapper the
 * one value of `type`, and the others the parts of logical.h. */
ProtoBindings proto_bind_parts(const ProtoMessage *message, const Type *type, Arena *arena);

/* Says that the field is not of the type. */
void proto_fill_misfit(Error *err, const ProtoField *field, const Type *type);
#define proto_misfit(err, field, type) (proto_fill_misfit(err, field, type), STATUS_ERROR)
