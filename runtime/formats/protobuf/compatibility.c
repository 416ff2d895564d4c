#include "runtime/formats/protobuf/compatibility.h"

static const ProtoField *find_field(const ProtoMessage *message, uint32_t number)
{
    /* Fields are mostly numbered in order, and a message may have very many. */
    if (number <= message->fields.count && message->fields.items[number - 1].number == number)
        return &message->fields.items[number - 1];
    for (size_t i = 0; i < message->fields.count; i++) {
        if (message->fields.items[i].number == number)
            return &message->fields.items[i];
    }
    return NULL;
}

/* Types that can stand in for each other give the same one. */
static ProtoType family_of(ProtoType type)
{
    switch (type) {
    case PROTO_INT32:
    case PROTO_UINT32:
    case PROTO_UINT64:
    case PROTO_BOOL:
    case PROTO_ENUM:
        return PROTO_INT64;
    case PROTO_SINT32:
        return PROTO_SINT64;
    case PROTO_SFIXED32:
        return PROTO_FIXED32;
    case PROTO_SFIXED64:
        return PROTO_FIXED64;
    case PROTO_STRING:
        return PROTO_BYTES;
    default:
        return type;
    }
}

static bool is_map(const ProtoField *field)
{
    return proto_field_has_entries(field) && field->message->is_map_entry;
}

static bool same_family(const ProtoField *a, const ProtoField *b)
{
    return family_of(a->type) == family_of(b->type) &&
           (a->message == NULL || strcmp(a->message->full_name, b->message->full_name) == 0);
}

static Status check_field(const ProtoField *newer, const ProtoField *older, Error *err)
{
    if (newer == NULL && (older->label == PROTO_REQUIRED || older->oneof != NULL))
        return error_set(err, ERROR_STATEMENT, "it was %s, and is gone",
                         older->oneof != NULL ? "in a oneof" : "required");
    if (newer == NULL)
        return STATUS_OK;
    /* The name of a map's entries follows the field's, which may change. */
    bool are_maps = is_map(newer) && is_map(older);
    for (size_t i = 0; i < (are_maps ? 2 : 1); i++) {
        const ProtoField *is = are_maps ? &newer->message->fields.items[i] : newer;
        const ProtoField *was = are_maps ? &older->message->fields.items[i] : older;
        if (!same_family(is, was))
            return error_set(err, ERROR_STATEMENT, "its type changes from %s to %s",
                             proto_field_type_name(was), proto_field_type_name(is));
    }
    if (proto_field_can_pack(newer) != proto_field_can_pack(older))
        return error_set(err, ERROR_STATEMENT, "it changes between one number and repeated ones");
    return STATUS_OK;
}

/* Old records may have any fields at once, except those that shared a oneof. */
static Status check_oneof(const ProtoOneof *oneof, const ProtoMessage *newer,
                          const ProtoMessage *older, Error *err)
{
    const ProtoField *first = NULL;
    for (size_t i = 0; i < newer->fields.count; i++) {
        const ProtoField *field = &newer->fields.items[i];
        const ProtoField *was = field->oneof == oneof ? find_field(older, field->number) : NULL;
        if (was != NULL && first != NULL && (was->oneof == NULL || was->oneof != first->oneof))
            return error_set(err, ERROR_STATEMENT, "fields %s and %s of %s move into one oneof",
                             first->name, was->name, older->full_name);
        if (first == NULL)
            first = was;
    }
    return STATUS_OK;
}

static Status check_message(const ProtoMessage *newer, const ProtoMessage *older, Error *err)
{
    for (size_t i = 0; i < older->fields.count; i++) {
        const ProtoField *field = &older->fields.items[i];
        if (check_field(find_field(newer, field->number), field, err) != STATUS_OK)
            return error_wrap(err, "field %u of %s, which was %s", field->number, older->full_name,
                              field->name);
    }
    for (size_t i = 0; i < newer->fields.count; i++) {
        const ProtoField *field = &newer->fields.items[i];
        const ProtoField *was = find_field(older, field->number);
        if (field->label == PROTO_REQUIRED && (was == NULL || was->label != PROTO_REQUIRED))
            return error_set(err, ERROR_STATEMENT, "field %s of %s is newly required", field->name,
                             newer->full_name);
    }
    for (size_t i = 0; i < newer->oneofs.count; i++)
        TRY(check_oneof(newer->oneofs.items[i], newer, older, err));
    return STATUS_OK;
}

static Status check_scope(const ProtoScope *newer, const ProtoScope *older, Error *err)
{
    for (size_t i = 0; i < older->messages.count; i++) {
        const ProtoMessage *was = older->messages.items[i];
        if (was->is_map_entry)
            continue;
        size_t place = 0;
        while (place < newer->messages.count &&
               strcmp(newer->messages.items[place]->name, was->name) != 0)
            place++;
        if (place == newer->messages.count)
            return error_set(err, ERROR_STATEMENT, "message %s is gone", was->full_name);
        TRY(check_message(newer->messages.items[place], was, err));
        TRY(check_scope(&newer->messages.items[place]->scope, &was->scope, err));
    }
    return STATUS_OK;
}

Status proto_check_backward(const ProtoSchema *newer, const ProtoSchema *older, Error *err)
{
    if (strcmp(newer->file->package, older->file->package) != 0)
        return error_set(err, ERROR_STATEMENT, "the package changes from '%s' to '%s'",
                         older->file->package, newer->file->package);
    return check_scope(&newer->file->scope, &older->file->scope, err);
}
