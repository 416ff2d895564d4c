#include "runtime/formats/avro/branches.h"

static bool is_nested_alike(const AvroNode *node, const Type *type)
{
    AvroKind kind = avro_without_null(node)->kind;
    return kind == AVRO_UNION ||
           (kind != AVRO_NULL && (kind == AVRO_RECORD) == (type->kind == TYPE_STRUCT));
}

/* How many of a record's fields, or of a union's branches, the type has a fitting field for. */
static size_t count_pairs(const AvroNode *node, const Type *type, Arena *arena)
{
    if (node->field_count == 0 || type->field_count == 0)
        return 0;
    const int *partners = avro_match_fields(node, type, arena);
    size_t count = 0;
    for (size_t i = 0; i < node->field_count; i++)
        count += partners[i] >= 0 &&
                 is_nested_alike(node->fields[i].node, type->fields[partners[i]].type);
    return count;
}

bool avro_struct_holds_branches(const AvroNode *node, const Type *type, Arena *arena)
{
    size_t named = avro_without_null(node) == node ? count_pairs(node, type, arena) : 0;
    for (size_t i = 0; i < node->field_count && named > 0; i++) {
        if (count_pairs(node->fields[i].node, type, arena) > named)
            return false;
    }
    return named > 0;
}

const AvroNode *avro_as_lone_branch(const AvroNode *node, const Type *type, Arena *arena)
{
    if (type->field_count < 2)
        return NULL;
    const char *name = node->full_name != NULL ? node->full_name : avro_kind_name(node->kind);
    const char **long_name = ARENA_NEW(arena, const char *);
    *long_name = avro_field_name(name, arena);
    AvroField *branch = ARENA_NEW(arena, AvroField);
    *branch = (AvroField){avro_short_name(name), node, {long_name, 1}};
    AvroNode *made = ARENA_NEW(arena, AvroNode);
    *made = (AvroNode){.kind = AVRO_UNION, .fields = branch, .field_count = 1};

    int slot = avro_match_fields(made, type, arena)[0];
    if (slot < 0)
        return NULL;
    bool is_branch =
        node->kind != AVRO_RECORD ||
        count_pairs(node, type->fields[slot].type, arena) > count_pairs(node, type, arena);
    return is_branch ? made : NULL;
}
