#include "planner/reading.h"

#include "planner/columns.h"
#include "planner/inference.h"
#include "planner/refusal.h"

enum {
    LONGEST_TOPIC_NAME = 249
};

Status reading_check_topic_name(const char *topic, Span span, Error *err)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.";
    size_t length = strlen(topic);
    bool only_dots = length <= 2 && strspn(topic, ".") == length;
    if (only_dots || length > LONGEST_TOPIC_NAME || strspn(topic, allowed) != length)
        return refuse(err, span, "Kafka allows 1 to 249 letters, digits, '.', '_' and '-'.",
                      "'%s' is not a valid topic name", topic);
    return STATUS_OK;
}

static Status read_names(const Property *list, Arena *arena, TopicSet *set, Error *err)
{
    topic_set_read_names(set, list->text, arena);
    NameIndex seen = {0};
    for (size_t i = 0; i < set->name_count; i++) {
        TRY(reading_check_topic_name(set->names[i], list->span, err));
        if (!name_index_add_new(arena, &seen, set->names[i]))
            return error_at(err, list->span, "the topic '%s' is listed twice", set->names[i]);
    }
    return STATUS_OK;
}

static Status read_pattern(const Property *pattern, Arena *arena, TopicSet *set, Error *err)
{
    TopicMatcher *matcher;
    if (topic_matcher_new(pattern->text, &matcher, err) != STATUS_OK) {
        err->span = pattern->span;
        return error_wrap(err, "%s", pattern->name);
    }
    topic_matcher_free(matcher);
    set->pattern = arena_copy_text(arena, pattern->text);
    return STATUS_OK;
}

Status reading_choose_topic_set(const Properties *properties, Arena *arena, Source *source,
                                Error *err)
{
    const Property *list = &properties->of[PROPERTY_KAFKA_TOPIC];
    const Property *pattern = &properties->of[PROPERTY_KAFKA_TOPIC_PATTERN];
    if (!property_is_set(pattern) && (!property_is_set(list) || strchr(list->text, ',') == NULL))
        return STATUS_OK;
    if (source->is_global)
        return refuse(err, property_is_set(pattern) ? pattern->span : list->span,
                      "Leave out GLOBAL, or merge the topics with a query first.",
                      "a global table reads only one topic");
    if (property_is_set(list))
        TRY(read_names(list, arena, &source->topic_set, err));
    if (property_is_set(pattern))
        TRY(read_pattern(pattern, arena, &source->topic_set, err));
    source->topic = topic_set_label(&source->topic_set, arena);
    return STATUS_OK;
}

static Status check_nothing_to_create(const Properties *properties, Error *err)
{
    static const PropertyId creating[] = {PROPERTY_REPLICAS, PROPERTY_RETENTION_MS,
                                          PROPERTY_CLEANUP_POLICY};
    for (size_t i = 0; i < COUNT_OF(creating); i++) {
        const Property *property = &properties->of[creating[i]];
        if (property_is_set(property))
            return refuse(err, property->span, "Leave it out, and give it to CREATE TOPIC.",
                          "%s is for a new topic, and a pattern creates none", property->name);
    }
    return STATUS_OK;
}

static Status find_widest(const Planner *planner, const Properties *properties, Source *source,
                          Error *err)
{
    const TopicSet *set = &source->topic_set;
    if (set->pattern != NULL)
        TRY(planner->widest_match(planner->context, set->pattern, &source->partitions, err));
    for (size_t i = 0; i < set->name_count; i++) {
        TopicShape shape;
        TRY(planner->describe_topic(planner->context, set->names[i], &shape, err));
        if (shape.partitions == 0 && !property_is_set(&properties->of[PROPERTY_PARTITIONS]))
            return refuse(err, properties->of[PROPERTY_KAFKA_TOPIC].span,
                          "To create it, add PARTITIONS to the WITH list.",
                          "the topic '%s' does not exist", set->names[i]);
        if (shape.partitions > source->partitions)
            source->partitions = shape.partitions;
    }
    return STATUS_OK;
}

Status reading_shape_topic_set(const Planner *planner, const Properties *properties, Source *source,
                               Error *err)
{
    if (source->topic_set.name_count == 0)
        TRY(check_nothing_to_create(properties, err));
    if (planner->describe_topic != NULL)
        TRY(find_widest(planner, properties, source, err));
    if (property_is_set(&properties->of[PROPERTY_PARTITIONS]))
        source->partitions = (int32_t)properties->of[PROPERTY_PARTITIONS].number;
    if (source->partitions == 0)
        source->partitions = 1;
    source->replicas = (int32_t)properties->of[PROPERTY_REPLICAS].number;
    return STATUS_OK;
}

Status reading_choose_bounds(const Properties *properties, Arena *arena, Source *source, Error *err)
{
    const Property *start = &properties->of[PROPERTY_START_OFFSET];
    const Property *end = &properties->of[PROPERTY_END_OFFSET];
    const Property *either = property_is_set(start) ? start : end;
    if (source->is_global && property_is_set(either))
        return refuse(err, either->span, "Leave out GLOBAL.",
                      "%s does not apply to a global table, which holds all of its topic",
                      either->name);
    source->start_offset = arena_copy_text(arena, start->text);
    source->end_offset = arena_copy_text(arena, end->text);
    return STATUS_OK;
}

static Schema undeclared_columns(Schema sampled, const Source *source, Arena *arena)
{
    Column *columns = ARENA_ARRAY(arena, Column, sampled.count);
    size_t count = 0;
    for (size_t i = 0; i < sampled.count; i++) {
        PseudoColumn pseudo;
        const char *name = sampled.columns[i].name;
        if (schema_find(source->schema, name) < 0 && !pseudo_column_find(name, &pseudo))
            columns[count++] = sampled.columns[i];
    }
    return (Schema){columns, count};
}

Status reading_sample_columns(const Planner *planner, const Properties *properties, Arena *arena,
                              Source *source, Error *err)
{
    const Property *infer = &properties->of[PROPERTY_INFER_SCHEMA];
    const Property *wrap = &properties->of[PROPERTY_WRAP_SINGLE_VALUE];
    FormatSpec spec = source->value_format;
    if (infer->number == 0)
        return STATUS_OK;
    if (strcmp(spec.format->name, "JSON") != 0)
        return refuse(err, infer->span,
                      spec.format->language != NULL
                          ? "Leave it out. With no value columns, they come from the registry."
                          : "Leave it out, and list the columns after the name.",
                      "INFER_SCHEMA samples JSON values, and these are %s", spec.format->name);
    if (planner->sample_type == NULL)
        return error_at(err, infer->span, "INFER_SCHEMA needs a topic to sample");
    spec.unwrapped = property_is_set(wrap) && wrap->number == 0;
    const Type *type;
    Schema sampled;
    if (planner->sample_type(planner->context, source, spec.unwrapped, &type, err) == STATUS_OK &&
        inference_columns(type, &spec, COLUMN_VALUE, arena, &sampled, err) == STATUS_OK &&
        columns_add_inferred(undeclared_columns(sampled, source, arena), infer->span, arena, source,
                             err) == STATUS_OK)
        return STATUS_OK;
    err->span = infer->span;
    return error_wrap(err, "cannot infer the columns of %s", source->name);
}
