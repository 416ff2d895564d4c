/* A JSON Schema of any draft into shapes, with the SQL types that Kafka Connect's marks give.
 *
 * A shape's kind is settled at once, but what an object or an array holds is put off until the rest
 * is done. So a schema that meets itself on the way does so through nothing that takes up input,
 * and is refused; and the branches of a union are known when it is made, so it can be flattened. */
#include "base/check.h"
#include "runtime/formats/connect.h"
#include "runtime/formats/json_document.h"
#include "runtime/formats/json_schema/json_schema.h"
#include "runtime/formats/json_schema/references.h"
#include "runtime/formats/loose_names.h"

enum {
    CHAIN_MAX = 100, /* Of references and combinations that lead straight to one another. */
    PARTS_MAX = 256, /* Of a union's branches, or of the objects that "allOf" merges. */
};

typedef struct Draft {
    JsonShape shape;
    VECTOR(JsonPlace) sources; /* Where its contents are. Only a merged object has several. */
} Draft;

typedef struct Parser {
    JsonLibrary library;
    struct lh_table *drafts; /* By the address of their JSON. NULL while one is being made. */
    VECTOR(Draft *) unfilled;
    int chain;
    int property_count; /* Merging can multiply them. */
    Arena *arena;
    Error *err;
} Parser;

typedef VECTOR(const JsonShape *) Branches;

#define refuse(parser, ...) error_set((parser)->err, ERROR_REQUEST, __VA_ARGS__)

static Status parse_shape(Parser *parser, JsonPlace place, Draft **draft);

static JsonPlace member_of(JsonPlace place, const char *name)
{
    return (JsonPlace){json_object_object_get(place.json, name), place.document};
}

static bool member_is(JsonPlace place, const char *name, const char *wanted)
{
    const char *text = json_document_text(place.json, name);
    return text != NULL && strcmp(text, wanted) == 0;
}

static size_t member_count(JsonPlace place)
{
    bool is_object = json_object_is_type(place.json, json_type_object);
    return is_object ? (size_t)json_object_object_length(place.json) : 0;
}

static size_t element_count(JsonPlace place)
{
    return json_object_is_type(place.json, json_type_array) ? json_object_array_length(place.json)
                                                            : 0;
}

static JsonPlace element_of(JsonPlace place, size_t index)
{
    return (JsonPlace){json_object_array_get_idx(place.json, index), place.document};
}

static Draft *new_draft(Parser *parser, ShapeKind kind)
{
    Draft *draft = ARENA_NEW(parser->arena, Draft);
    draft->shape = (JsonShape){.kind = kind, .is_nullable = kind == SHAPE_ANY};
    return draft;
}

static Draft *new_container(Parser *parser, ShapeKind kind, JsonPlace source)
{
    Draft *draft = new_draft(parser, kind);
    draft->shape.name = arena_copy_text(parser->arena, json_document_text(source.json, "title"));
    VECTOR_PUSH_IN(parser->arena, &draft->sources, source);
    VECTOR_PUSH_IN(parser->arena, &parser->unfilled, draft);
    return draft;
}

/* Scalars */

static const Type *integer_type(JsonPlace place)
{
    if (member_is(place, "title", CONNECT_DATE))
        return type_simple(TYPE_DATE);
    if (member_is(place, "title", CONNECT_TIME))
        return type_simple(TYPE_TIME);
    if (member_is(place, "title", CONNECT_TIMESTAMP))
        return type_simple(TYPE_TIMESTAMP);
    bool is_narrow = member_is(place, "connect.type", "int8") ||
                     member_is(place, "connect.type", "int16") ||
                     member_is(place, "connect.type", "int32");
    return type_simple(is_narrow ? TYPE_INT : TYPE_BIGINT);
}

static const Type *number_type(Parser *parser, JsonPlace place)
{
    const Type *decimal = member_is(place, "title", CONNECT_DECIMAL)
                              ? connect_decimal_of_parameters(place.json, parser->arena)
                              : NULL;
    return decimal != NULL ? decimal : type_simple(TYPE_DOUBLE);
}

/* The values of "enum" or "const". */
static size_t listed_count(JsonPlace place)
{
    return member_of(place, "const").json != NULL ? 1 : element_count(member_of(place, "enum"));
}

static json_object *listed_value(JsonPlace place, size_t index)
{
    json_object *only = member_of(place, "const").json;
    return only != NULL ? only : element_of(member_of(place, "enum"), index).json;
}

static void note_symbols(Parser *parser, JsonPlace place, JsonShape *shape)
{
    Bytes *symbols = ARENA_ARRAY(parser->arena, Bytes, listed_count(place));
    shape->symbols = symbols;
    for (size_t i = 0; i < listed_count(place); i++) {
        json_object *value = listed_value(place, i);
        if (json_object_is_type(value, json_type_string))
            symbols[shape->symbol_count++] =
                arena_copy_bytes(parser->arena, json_document_string(value));
    }
}

static Draft *new_scalar(Parser *parser, ShapeKind kind, const Type *type)
{
    Draft *draft = new_draft(parser, kind);
    draft->shape.scalar = type;
    return draft;
}

/* Kinds */

static ShapeKind object_kind(JsonPlace place)
{
    bool has_values = member_count(member_of(place, "additionalProperties")) > 0;
    bool is_map = member_is(place, "connect.type", "map") || has_values;
    return is_map && member_count(member_of(place, "properties")) == 0 ? SHAPE_MAP : SHAPE_OBJECT;
}

/* The shape that `place` gives to values of one of JSON's types. */
static Status parse_as_type(Parser *parser, JsonPlace place, const char *type, Draft **draft)
{
    if (strcmp(type, "null") == 0) {
        *draft = new_draft(parser, SHAPE_UNION);
        (*draft)->shape.is_nullable = true;
    } else if (strcmp(type, "boolean") == 0) {
        *draft = new_scalar(parser, SHAPE_BOOLEAN, type_simple(TYPE_BOOLEAN));
    } else if (strcmp(type, "integer") == 0) {
        *draft = new_scalar(parser, SHAPE_INTEGER, integer_type(place));
        (*draft)->shape.time = connect_time_named(json_document_text(place.json, "title"));
    } else if (strcmp(type, "number") == 0) {
        *draft = new_scalar(parser, SHAPE_NUMBER, number_type(parser, place));
    } else if (strcmp(type, "string") == 0) {
        bool is_bytes = member_is(place, "connect.type", "bytes");
        *draft = new_scalar(parser, SHAPE_STRING, type_simple(is_bytes ? TYPE_BYTES : TYPE_STRING));
        note_symbols(parser, place, &(*draft)->shape);
    } else if (strcmp(type, "array") == 0) {
        bool is_map = member_is(place, "connect.type", "map");
        *draft = new_container(parser, is_map ? SHAPE_ENTRIES : SHAPE_ARRAY, place);
    } else if (strcmp(type, "object") == 0) {
        *draft = new_container(parser, object_kind(place), place);
    } else {
        return refuse(parser, "\"%s\" is not a type", schema_excerpt(type).text);
    }
    return STATUS_OK;
}

static Status add_branch(Parser *parser, const JsonShape *branch, Branches *branches, Draft *draft)
{
    draft->shape.is_nullable |= branch->is_nullable;
    if (branch->kind != SHAPE_UNION)
        VECTOR_PUSH_IN(parser->arena, branches, branch);
    for (size_t i = 0; i < branch->branch_count; i++)
        VECTOR_PUSH_IN(parser->arena, branches, branch->branches[i]);
    draft->shape.branches = branches->items;
    draft->shape.branch_count = branches->count;
    if (branches->count > PARTS_MAX)
        return refuse(parser, "a union has more than %d branches", PARTS_MAX);
    return STATUS_OK;
}

static Status parse_type_list(Parser *parser, JsonPlace place, JsonPlace types, Draft **draft)
{
    *draft = new_draft(parser, SHAPE_UNION);
    Branches branches = {0};
    for (size_t i = 0; i < element_count(types); i++) {
        json_object *type = element_of(types, i).json;
        Draft *branch;
        TRY(parse_as_type(parser, place, type != NULL ? json_object_get_string(type) : "",
                          &branch));
        TRY(add_branch(parser, &branch->shape, &branches, *draft));
    }
    return STATUS_OK;
}

/* With no "type", the listed values tell it. */
static Status parse_listed(Parser *parser, JsonPlace place, Draft **draft)
{
    static const char *const names[] = {
        [json_type_null] = "null",     [json_type_boolean] = "boolean",
        [json_type_double] = "number", [json_type_int] = "integer",
        [json_type_object] = "object", [json_type_array] = "array",
        [json_type_string] = "string",
    };
    bool is_listed[COUNT_OF(names)] = {0};
    for (size_t i = 0; i < listed_count(place); i++)
        is_listed[json_object_get_type(listed_value(place, i))] = true;
    is_listed[json_type_int] &= !is_listed[json_type_double];
    *draft = new_draft(parser, SHAPE_UNION);
    Branches branches = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!is_listed[i])
            continue;
        Draft *branch;
        TRY(parse_as_type(parser, place, names[i], &branch));
        TRY(add_branch(parser, &branch->shape, &branches, *draft));
    }
    return STATUS_OK;
}

/* What `place` says by itself, without references and combinations. */
static Status parse_own(Parser *parser, JsonPlace place, Draft **draft)
{
    JsonPlace type = member_of(place, "type");
    if (json_object_is_type(type.json, json_type_array))
        return parse_type_list(parser, place, type, draft);
    if (type.json != NULL)
        return parse_as_type(parser, place, json_object_get_string(type.json), draft);
    if (listed_count(place) > 0)
        return parse_listed(parser, place, draft);
    if (member_of(place, "properties").json != NULL ||
        member_of(place, "additionalProperties").json != NULL ||
        element_count(member_of(place, "required")) > 0)
        return parse_as_type(parser, place, "object", draft);
    if (member_of(place, "items").json != NULL)
        return parse_as_type(parser, place, "array", draft);
    *draft = new_draft(parser, SHAPE_ANY);
    return STATUS_OK;
}

static Status parse_choices(Parser *parser, JsonPlace choices, Draft **draft)
{
    if (element_count(choices) == 0)
        return refuse(parser, "\"oneOf\" and \"anyOf\" must be arrays of one schema or more");
    *draft = new_draft(parser, SHAPE_UNION);
    Branches branches = {0};
    for (size_t i = 0; i < element_count(choices); i++) {
        Draft *branch;
        TRY(parse_shape(parser, element_of(choices, i), &branch));
        TRY(add_branch(parser, &branch->shape, &branches, *draft));
    }
    return STATUS_OK;
}

/* Every shape here is the start of a draft. */
static Draft *without_null(const Draft *draft)
{
    return (Draft *)json_shape_without_null(&draft->shape);
}

/* Whether it says no more of a value than that it is an object, if that. */
static bool is_vague(const Draft *draft)
{
    draft = without_null(draft);
    if (draft->shape.kind != SHAPE_OBJECT)
        return draft->shape.kind == SHAPE_ANY;
    for (size_t i = 0; i < draft->sources.count; i++) {
        if (member_count(member_of(draft->sources.items[i], "properties")) > 0)
            return false;
    }
    return true;
}

/* Narrows *draft by another schema that its values meet too. Objects pool their properties; of
 * anything else, the first that says a type settles it. */
static Status merge(Parser *parser, Draft **draft, Draft *other)
{
    if ((*draft)->shape.kind == SHAPE_ANY ||
        (is_vague(*draft) && without_null(other)->shape.kind == SHAPE_MAP)) {
        *draft = other;
        return STATUS_OK;
    }
    const Draft *first = without_null(*draft);
    const Draft *second = without_null(other);
    if (first->shape.kind != SHAPE_OBJECT || second->shape.kind != SHAPE_OBJECT)
        return STATUS_OK;
    if (first->sources.count + second->sources.count > PARTS_MAX)
        return refuse(parser, "more than %d objects are merged", PARTS_MAX);
    Draft *merged = new_container(parser, SHAPE_OBJECT, first->sources.items[0]);
    for (size_t i = 1; i < first->sources.count; i++)
        VECTOR_PUSH_IN(parser->arena, &merged->sources, first->sources.items[i]);
    for (size_t i = 0; i < second->sources.count; i++)
        VECTOR_PUSH_IN(parser->arena, &merged->sources, second->sources.items[i]);
    if (!(*draft)->shape.is_nullable || !other->shape.is_nullable) {
        *draft = merged;
        return STATUS_OK;
    }
    *draft = new_draft(parser, SHAPE_UNION);
    (*draft)->shape.is_nullable = true;
    return add_branch(parser, &merged->shape, &(Branches){0}, *draft);
}

static Status merge_reference(Parser *parser, JsonPlace place, Draft **draft)
{
    const char *reference = json_document_text(place.json, "$ref");
    if (reference == NULL)
        return STATUS_OK;
    JsonPlace target;
    Draft *referenced;
    TRY(json_library_resolve(&parser->library, place, reference, &target, parser->err));
    if (target.json == NULL)
        return STATUS_OK;
    TRY(parse_shape(parser, target, &referenced));
    if (referenced->shape.name == NULL)
        referenced->shape.name = arena_copy_text(parser->arena, reference);
    TRY(merge(parser, &referenced, *draft));
    *draft = referenced;
    return STATUS_OK;
}

static Status parse_keywords(Parser *parser, JsonPlace place, Draft **draft)
{
    TRY(parse_own(parser, place, draft));
    TRY(merge_reference(parser, place, draft));
    JsonPlace all = member_of(place, "allOf");
    for (size_t i = 0; i < element_count(all); i++) {
        Draft *part;
        TRY(parse_shape(parser, element_of(all, i), &part));
        TRY(merge(parser, draft, part));
    }
    JsonPlace choices = member_of(place, "oneOf");
    if (choices.json == NULL)
        choices = member_of(place, "anyOf");
    if (choices.json != NULL && is_vague(*draft))
        return parse_choices(parser, choices, draft);
    return STATUS_OK;
}

static Status parse_shape(Parser *parser, JsonPlace place, Draft **draft)
{
    if (json_object_is_type(place.json, json_type_boolean)) {
        *draft = new_draft(parser, json_object_get_boolean(place.json) ? SHAPE_ANY : SHAPE_UNION);
        return STATUS_OK;
    }
    if (!json_object_is_type(place.json, json_type_object))
        return refuse(parser, "a schema must be an object, true or false, not %s",
                      json_document_excerpt(place.json).text);
    void *known;
    if (lh_table_lookup_ex(parser->drafts, place.json, &known)) {
        *draft = known;
        return known != NULL ? STATUS_OK : refuse(parser, "a \"$ref\" leads back to itself");
    }
    if (parser->chain == CHAIN_MAX)
        return schema_refuse_size(parser->err);
    CHECK(lh_table_insert(parser->drafts, place.json, NULL) == 0);
    parser->chain++;
    TRY(parse_keywords(parser, place, draft));
    parser->chain--;
    lh_entry_set_val(lh_table_lookup_entry(parser->drafts, place.json), *draft);
    return STATUS_OK;
}

/* Contents */

/* What is not given, or is given for each position, may be anything. */
static Status parse_contained(Parser *parser, JsonPlace place, const JsonShape **shape)
{
    Draft *draft = new_draft(parser, SHAPE_ANY);
    if (place.json != NULL && !json_object_is_type(place.json, json_type_array))
        TRY(parse_shape(parser, place, &draft));
    *shape = &draft->shape;
    return STATUS_OK;
}

typedef struct Ranked {
    JsonProperty property;
    int64_t index; /* Its "connect.index". Those without one keep their order, after the rest. */
    size_t position;
} Ranked;

typedef VECTOR(Ranked) RankedList;

static int compare_ranks(const void *left, const void *right)
{
    const Ranked *a = left;
    const Ranked *b = right;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static bool is_required(const Draft *object, const char *name)
{
    for (size_t i = 0; i < object->sources.count; i++) {
        JsonPlace required = member_of(object->sources.items[i], "required");
        for (size_t j = 0; j < element_count(required); j++) {
            json_object *listed = element_of(required, j).json;
            if (listed != NULL && strcmp(json_object_get_string(listed), name) == 0)
                return true;
        }
    }
    return false;
}

static bool is_in_earlier_source(const Draft *object, size_t source, const char *name)
{
    for (size_t i = 0; i < source; i++) {
        if (member_of(member_of(object->sources.items[i], "properties"), name).json != NULL)
            return true;
    }
    return false;
}

/* A base schema may leave a property open for those that extend it. */
static Status parse_property(Parser *parser, const Draft *object, const char *name, JsonPlace place,
                             Draft **draft)
{
    TRY(parse_shape(parser, place, draft));
    for (size_t i = 0; i < object->sources.count && is_vague(*draft); i++) {
        JsonPlace other = member_of(member_of(object->sources.items[i], "properties"), name);
        if (other.json == NULL)
            continue;
        Draft *narrower;
        TRY(parse_shape(parser, other, &narrower));
        if (!is_vague(narrower))
            *draft = narrower;
    }
    return STATUS_OK;
}

static Status add_property(Parser *parser, const Draft *object, const char *name, JsonPlace place,
                           RankedList *list)
{
    Draft *draft;
    if (parse_property(parser, object, name, place, &draft) != STATUS_OK)
        return schema_wrap_place(parser->err, "property", name);
    json_object *index = member_of(place, "connect.index").json;
    Ranked ranked = {
        .property = {arena_copy_text(parser->arena, name), &draft->shape,
                     is_required(object, name)},
        .index =
            json_object_is_type(index, json_type_int) ? json_object_get_int64(index) : INT64_MAX,
        .position = list->count,
    };
    json_object *default_value;
    if (json_object_object_get_ex(place.json, "default", &default_value))
        ranked.property.default_json = json_document_to_text(default_value, parser->arena).data;
    VECTOR_PUSH_IN(parser->arena, list, ranked);
    return STATUS_OK;
}

static Status fill_object(Parser *parser, Draft *object)
{
    RankedList list = {0};
    for (size_t i = 0; i < object->sources.count; i++) {
        json_object *others = member_of(object->sources.items[i], "additionalProperties").json;
        object->shape.is_closed |=
            json_object_is_type(others, json_type_boolean) && !json_object_get_boolean(others);
        JsonPlace properties = member_of(object->sources.items[i], "properties");
        if (properties.json == NULL)
            continue;
        if (!json_object_is_type(properties.json, json_type_object))
            return refuse(parser, "\"properties\" must be an object");
        JSON_DOCUMENT_EACH_MEMBER(properties.json, member) {
            if (++parser->property_count > SCHEMA_VISITS_MAX)
                return schema_refuse_size(parser->err);
            if (!is_in_earlier_source(object, i, member.key))
                TRY(add_property(parser, object, member.key,
                                 (JsonPlace){member.val, properties.document}, &list));
        }
    }
    if (list.count > 0)
        qsort(list.items, list.count, sizeof *list.items, compare_ranks);
    JsonProperty *properties = ARENA_ARRAY(parser->arena, JsonProperty, list.count);
    for (size_t i = 0; i < list.count; i++) {
        properties[i] = list.items[i].property;
        name_index_add(parser->arena, &object->shape.property_names, properties[i].name);
        hash_index_add(parser->arena, &object->shape.loose_property_names,
                       loose_name_hash(properties[i].name));
    }
    object->shape.properties = properties;
    object->shape.property_count = list.count;
    return STATUS_OK;
}

static Status fill_entries(Parser *parser, JsonPlace source, JsonShape *shape)
{
    Draft *entry;
    TRY(parse_shape(parser, member_of(source, "items"), &entry));
    if (entry->shape.kind != SHAPE_OBJECT)
        return refuse(parser, "the \"items\" of a map must be an object of a key and a value");
    JsonPlace properties = member_of(entry->sources.items[0], "properties");
    TRY(parse_contained(parser, member_of(properties, "key"), &shape->key));
    return parse_contained(parser, member_of(properties, "value"), &shape->element);
}

static Status fill(Parser *parser, Draft *draft)
{
    JsonPlace source = draft->sources.items[0];
    JsonShape *shape = &draft->shape;
    switch (shape->kind) {
    case SHAPE_OBJECT:
        return fill_object(parser, draft);
    case SHAPE_ENTRIES:
        return fill_entries(parser, source, shape);
    case SHAPE_MAP:
        shape->key = &new_scalar(parser, SHAPE_STRING, type_simple(TYPE_STRING))->shape;
        return parse_contained(parser, member_of(source, "additionalProperties"), &shape->element);
    default:
        if (member_of(source, "prefixItems").json != NULL)
            source.json = NULL;
        return parse_contained(parser, member_of(source, "items"), &shape->element);
    }
}

static Status parse_all(Parser *parser, const SchemaText *text, JsonSchema *schema)
{
    JsonPlace place;
    Draft *root;
    TRY(json_library_open(&parser->library, text, &place, parser->err));
    TRY(parse_shape(parser, place, &root));
    for (size_t i = 0; i < parser->unfilled.count; i++)
        TRY(fill(parser, parser->unfilled.items[i]));
    *schema = (JsonSchema){&root->shape, json_schema_canonical(place.json, parser->arena)};
    return STATUS_OK;
}

Status json_schema_parse(const SchemaText *text, Arena *arena, JsonSchema *schema, Error *err)
{
    Parser parser = {
        .library.arena = arena,
        .drafts = lh_kptr_table_new(JSON_OBJECT_DEF_HASH_ENTRIES, NULL),
        .arena = arena,
        .err = err,
    };
    CHECK(parser.drafts != NULL);
    Status status = parse_all(&parser, text, schema);
    lh_table_free(parser.drafts);
    json_library_close(&parser.library);
    return status;
}
