#include "planner/declare.h"

#include <inttypes.h>
#include <strings.h>

#include "base/suggest.h"
#include "base/time_pattern.h"
#include "planner/columns.h"
#include "planner/declare_time.h"
#include "planner/inference.h"
#include "planner/properties.h"
#include "planner/reading.h"
#include "planner/refusal.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

/* The key format of a source that has no key. */
static const char no_format[] = "NONE";

typedef struct Declaration {
    const Planner *planner;
    Arena *arena;
    Span span; /* The source's name, where a fault with no better place is reported. */
    Properties properties;
    Source *source;
    bool value_is_inferred;
} Declaration;

static const Property *given(const Declaration *declaration, PropertyId id)
{
    const Property *property = &declaration->properties.of[id];
    return property_is_set(property) ? property : NULL;
}

static bool contains_map(const Type *type)
{
    for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->field_count; i++) {
        if (contains_map(type->fields[i].type))
            return true;
    }
    return type->kind == TYPE_MAP || (type->kind == TYPE_ARRAY && contains_map(type->element));
}

Status declare_check_key_type(const char *name, const Type *type, Span span, Error *err)
{
    if (contains_map(type))
        return refuse(err, span, "Equal maps may be written differently, and so be kept apart.",
                      "%s cannot be a key, because its type has a MAP in it", name);
    return STATUS_OK;
}

static Status begin(const Planner *planner, const AstStatement *statement, Arena *arena,
                    Declaration *declaration, Error *err)
{
    const char *name = statement->name.text;
    Source *source = ARENA_NEW(arena, Source);
    source->name = arena_copy_text(arena, name);
    source->kind = statement->source_kind == AST_TABLE ? SOURCE_TABLE : SOURCE_STREAM;
    source->timestamp_column = -1;
    *declaration = (Declaration){
        .planner = planner, .arena = arena, .span = statement->name.span, .source = source};
    if (name[0] == '\0' || name[strspn(name, NAME_CHARACTERS)] != '\0')
        return refuse(err, declaration->span, "Use only letters, digits, '_' and '-'.",
                      "'%s' is not a valid name for a %s", name, source_kind_name(source->kind));
    TRY(properties_read(statement, &declaration->properties, err));
    source->description =
        arena_copy_text(arena, declaration->properties.of[PROPERTY_DESCRIPTION].text);
    source->state_in_memory = declaration->properties.of[PROPERTY_STATE_STORE].number != 0;
    return STATUS_OK;
}

/* Formats */

static const FormatDef *format_named(const Planner *planner, const char *name)
{
    for (const FormatDef *const *format = planner->formats; *format != NULL; format++) {
        if (strcasecmp(name, (*format)->name) == 0)
            return *format;
    }
    return NULL;
}

static Status refuse_format(const Planner *planner, const char *name, Span span, Error *err)
{
    error_fill(err, ERROR_STATEMENT, span, "unknown format %s", name);
    Suggestion suggestion = {.typed = name};
    Buffer names = {0};
    for (const FormatDef *const *format = planner->formats; *format != NULL; format++) {
        buffer_append_format(&names, "%s%s", names.length > 0 ? ", " : "", (*format)->name);
        suggestion_offer(&suggestion, (*format)->name);
    }
    error_fill_hint(err, "The formats are %s.", buffer_text(&names));
    buffer_free(&names);
    return suggestion_hint(&suggestion, err);
}

static FormatSpec *spec_of(const Declaration *declaration, const RecordPart *part)
{
    Source *source = declaration->source;
    return part->role == COLUMN_KEY ? &source->key_format : &source->value_format;
}

static const Property *given_format(const Declaration *declaration, const RecordPart *part)
{
    const Property *own = given(declaration, part->format);
    return own != NULL ? own : given(declaration, PROPERTY_FORMAT);
}

static Span format_span(const Declaration *declaration, const RecordPart *part)
{
    const Property *format = given_format(declaration, part);
    return format != NULL ? format->span : declaration->span;
}

/* *property is NULL if it was left out. */
static Status given_for_format(const Declaration *declaration, PropertyId id, bool applies,
                               const FormatDef *format, const Property **property, Error *err)
{
    *property = given(declaration, id);
    if (*property == NULL || applies)
        return STATUS_OK;
    return error_at(err, (*property)->span, "%s does not apply to the %s format", (*property)->name,
                    format->name);
}

static Status choose_schema(const Declaration *declaration, const RecordPart *part,
                            FormatSpec *spec, Error *err)
{
    const FormatDef *format = spec->format;
    bool is_registered = format->language != NULL;
    const Property *id;
    const Property *name;
    const Property *avro_name;
    TRY(given_for_format(declaration, part->schema_id, is_registered, format, &id, err));
    TRY(given_for_format(declaration, part->full_name, is_registered, format, &name, err));
    TRY(given_for_format(declaration, part->avro_full_name, strcmp(format->name, "AVRO") == 0,
                         format, &avro_name, err));
    if (name != NULL && avro_name != NULL)
        return error_at(err, avro_name->span, "%s cannot be combined with %s, which means the same",
                        avro_name->name, name->name);
    name = name != NULL ? name : avro_name;
    spec->schema_id = id != NULL ? (int32_t)id->number : 0;
    spec->full_name = name != NULL ? arena_copy_text(declaration->arena, name->text) : NULL;
    return STATUS_OK;
}

static Status choose_options(const Declaration *declaration, const RecordPart *part,
                             FormatSpec *spec, Error *err)
{
    const FormatDef *format = spec->format;
    const Property *delimiter;
    const Property *nullable;
    TRY(given_for_format(declaration, part->delimiter, format->has_delimiter, format, &delimiter,
                         err));
    TRY(given_for_format(declaration, part->nullable, format->has_nullable_representation, format,
                         &nullable, err));
    if (delimiter != NULL)
        spec->delimiter = (char)delimiter->number;
    if (nullable != NULL)
        spec->nullable = (NullableRepresentation)nullable->number;
    return choose_schema(declaration, part, spec, err);
}

/* The spec starts as what is inherited, if anything. If the format stays, so do its delimiter and
 * its nullable representation. */
static Status choose_format(const Declaration *declaration, const RecordPart *part,
                            const char *default_name, Error *err)
{
    FormatSpec *spec = spec_of(declaration, part);
    const Property *property = given_format(declaration, part);
    Span span = format_span(declaration, part);
    if (given(declaration, part->format) != NULL && given(declaration, PROPERTY_FORMAT) != NULL)
        return refuse(err, span, "Give FORMAT alone, or KEY_FORMAT and VALUE_FORMAT.",
                      "%s cannot be combined with FORMAT, which sets both formats", property->name);
    const char *name = property != NULL ? property->text : default_name;
    if (name == NULL || (property == NULL && name[0] == '\0'))
        return refuse(err, span, "Add one to the WITH list, as in FORMAT='JSON'.",
                      "the %s format of %s is not given", part->name, declaration->source->name);
    const FormatDef *format = format_named(declaration->planner, name);
    if (format == NULL)
        return refuse_format(declaration->planner, name, span, err);
    if (format != spec->format)
        *spec = (FormatSpec){.format = format, .delimiter = format->has_delimiter ? ',' : '\0'};
    return choose_options(declaration, part, spec, err);
}

static Status choose_wrapping(const Declaration *declaration, Error *err)
{
    FormatSpec *spec = &declaration->source->value_format;
    size_t count = source_part(declaration->source, COLUMN_VALUE).count;
    const Property *wrap = given(declaration, PROPERTY_WRAP_SINGLE_VALUE);
    if (wrap == NULL) {
        /* An unwrapped NULL deletes a table's row, so unless the settings ask for it, that is the
         * default only for a format that has no field to leave empty. */
        bool has_field = spec->format->can_wrap || spec->format->has_delimiter;
        bool follows_schema = declaration->value_is_inferred || spec->schema_id != 0;
        spec->unwrapped = count == 1 && spec->format->can_unwrap && !follows_schema &&
                          (!has_field || declaration->planner->unwrap_single_values);
        return STATUS_OK;
    }
    if (count != 1)
        return error_at(err, wrap->span,
                        "WRAP_SINGLE_VALUE needs exactly one value column, and there are %zu",
                        count);
    spec->unwrapped = wrap->number == 0;
    if (!(spec->unwrapped ? spec->format->can_unwrap : spec->format->can_wrap))
        return error_at(err, wrap->span, "the %s format does not allow WRAP_SINGLE_VALUE=%s",
                        spec->format->name, spec->unwrapped ? "false" : "true");
    return STATUS_OK;
}

static Status check_columns(const Declaration *declaration, const RecordPart *part,
                            const FormatSpec *spec, Error *err)
{
    Schema columns = source_part(declaration->source, part->role);
    if (columns.count == 0 || spec->format->check_columns(spec, columns, err) == STATUS_OK)
        return STATUS_OK;
    err->kind = ERROR_STATEMENT;
    err->span = format_span(declaration, part);
    if (err->hint[0] == '\0')
        error_fill_hint(err, "Set %s to a format that can, such as 'JSON'.",
                        part == &key_part ? "KEY_FORMAT" : "VALUE_FORMAT");
    return error_wrap(err, "the %s of %s", part->name, declaration->source->name);
}

/* Once the formats and the columns are both known. */
static Status fit_formats(const Declaration *declaration, Error *err)
{
    Source *source = declaration->source;
    source->key_format.unwrapped =
        schema_part(source->schema, COLUMN_KEY).count == 1 && source->key_format.format->can_unwrap;
    TRY(choose_wrapping(declaration, err));
    TRY(check_columns(declaration, &key_part, &source->key_format, err));
    return check_columns(declaration, &value_part, &source->value_format, err);
}

/* Time */

static Status choose_timestamp_format(const Declaration *declaration, const Column *column,
                                      Span span, Error *err)
{
    const Property *format = given(declaration, PROPERTY_TIMESTAMP_FORMAT);
    TypeKind kind = column->type->kind;
    const char *type = type_text(declaration->arena, column->type);
    if (kind != TYPE_BIGINT && kind != TYPE_TIMESTAMP && kind != TYPE_STRING)
        return error_at(err, span,
                        "the TIMESTAMP column %s must be BIGINT, TIMESTAMP or STRING, not %s",
                        column->name, type);
    if (format == NULL && kind == TYPE_STRING)
        return refuse(err, span, "Add one, as in TIMESTAMP_FORMAT='yyyy-MM-dd HH:mm:ss'.",
                      "the TIMESTAMP column %s is a STRING, and so needs a TIMESTAMP_FORMAT",
                      column->name);
    if (format == NULL)
        return STATUS_OK;
    if (kind != TYPE_STRING)
        return error_at(err, format->span, "TIMESTAMP_FORMAT is for a STRING, and %s is a %s",
                        column->name, type);
    const TimePattern *pattern;
    if (time_pattern_compile(bytes_of(format->text), declaration->arena, &pattern, err) !=
        STATUS_OK) {
        err->kind = ERROR_STATEMENT;
        err->span = format->span;
        return error_wrap(err, "TIMESTAMP_FORMAT");
    }
    declaration->source->timestamp_format = arena_copy_text(declaration->arena, format->text);
    return STATUS_OK;
}

static Status choose_timestamp(const Declaration *declaration, Error *err)
{
    const Property *property = given(declaration, PROPERTY_TIMESTAMP);
    const Property *format = given(declaration, PROPERTY_TIMESTAMP_FORMAT);
    if (property == NULL && format != NULL)
        return error_at(err, format->span, "TIMESTAMP_FORMAT needs TIMESTAMP to name a column");
    if (property == NULL)
        return STATUS_OK;
    Source *source = declaration->source;
    TRY(property_find_column(property, source, declaration->arena, &source->timestamp_column, err));
    return choose_timestamp_format(declaration, &source->schema.columns[source->timestamp_column],
                                   property->span, err);
}

static Status choose_window(const Declaration *declaration, Error *err)
{
    Source *source = declaration->source;
    const Property *kind = given(declaration, PROPERTY_WINDOW_TYPE);
    const Property *size = given(declaration, PROPERTY_WINDOW_SIZE);
    bool needs_size = kind != NULL && kind->number != WINDOW_SESSION;
    if (size != NULL && !needs_size)
        return error_at(err, size->span,
                        "WINDOW_SIZE needs WINDOW_TYPE='TUMBLING', 'HOPPING' or 'SLIDING'");
    if (kind == NULL)
        return STATUS_OK;
    if (source->is_global)
        return refuse(err, kind->span, "Leave out GLOBAL.", "a global table cannot have windows");
    if (size == NULL && needs_size)
        return refuse(err, kind->span, "Add it, as in WINDOW_SIZE='30 SECONDS'.",
                      "tumbling, hopping and sliding windows need a WINDOW_SIZE");
    if (schema_part(source->schema, COLUMN_KEY).count == 0)
        return error_at(err, kind->span, "a windowed source needs a key column");
    source->window_kind = (WindowKind)kind->number;
    source->window_size_ms = size != NULL ? size->number : 0;
    return STATUS_OK;
}

/* The topic */

/* `count` starts as the default. `actual` is 0 if the log has no say. */
static Status choose_count(const Declaration *declaration, PropertyId id, int32_t actual,
                           int32_t *count, Error *err)
{
    const Property *property = given(declaration, id);
    if (property != NULL && actual > 0 && property->number != actual)
        return refuse(err, property->span, "Leave the property out to use the topic as it is.",
                      "the topic '%s' exists with %s=%" PRId32 ", not %" PRId64,
                      declaration->source->topic, property->name, actual, property->number);
    if (property != NULL)
        *count = (int32_t)property->number;
    else if (actual > 0)
        *count = actual;
    return STATUS_OK;
}

static Span topic_span(const Declaration *declaration)
{
    const Property *topic = given(declaration, PROPERTY_KAFKA_TOPIC);
    return topic != NULL ? topic->span : declaration->span;
}

/* The source's topic starts as the default, if there is one. */
static Status name_topic(const Declaration *declaration, Error *err)
{
    Source *source = declaration->source;
    const Property *topic = given(declaration, PROPERTY_KAFKA_TOPIC);
    if (topic != NULL)
        source->topic = arena_copy_text(declaration->arena, topic->text);
    if (source->topic == NULL)
        return refuse(err, declaration->span,
                      "Name it in the WITH list, as in KAFKA_TOPIC='orders'.",
                      "the topic of %s is not given", source->name);
    return reading_check_topic_name(source->topic, topic_span(declaration), err);
}

/* So does its shape. */
static Status shape_topic(const Declaration *declaration, Error *err)
{
    const Planner *planner = declaration->planner;
    Source *source = declaration->source;
    if (source_has_topic_set(source))
        return reading_shape_topic_set(planner, &declaration->properties, source, err);
    TopicShape shape = {0};
    if (planner->describe_topic != NULL)
        TRY(planner->describe_topic(planner->context, source->topic, &shape, err));
    TRY(choose_count(declaration, PROPERTY_PARTITIONS, shape.partitions, &source->partitions, err));
    if (planner->takes_any_replicas && given(declaration, PROPERTY_REPLICAS) != NULL)
        shape.replicas = 0;
    TRY(choose_count(declaration, PROPERTY_REPLICAS, shape.replicas, &source->replicas, err));
    if (source->partitions == 0)
        return refuse(err, topic_span(declaration),
                      "To create it, add PARTITIONS to the WITH list.",
                      "the topic '%s' does not exist", source->topic);
    return STATUS_OK;
}

/* Registered schemas */

static Status registered_columns(const Declaration *declaration, const RecordPart *part,
                                 Schema *columns, Error *err)
{
    const Planner *planner = declaration->planner;
    const Type *type;
    TRY(planner->infer_type(planner->context, declaration->source, part->role, &type, err));
    return inference_columns(type, spec_of(declaration, part), part->role, declaration->arena,
                             columns, err);
}

static Status blame_schema(const Declaration *declaration, const RecordPart *part, const char *verb,
                           Error *err)
{
    const Property *id = given(declaration, part->schema_id);
    err->span = id != NULL ? id->span : format_span(declaration, part);
    return error_wrap(err, "cannot %s the %s of %s", verb, part->name, declaration->source->name);
}

/* A resolved statement lists all its columns, beside any id that they came from. */
static Status infer_columns(Declaration *declaration, const RecordPart *part, Error *err)
{
    Source *source = declaration->source;
    FormatSpec *spec = spec_of(declaration, part);
    if (spec->format->language == NULL || declaration->planner->infer_type == NULL)
        return STATUS_OK;
    if (source_part(source, part->role).count > 0) {
        const Property *id = given(declaration, part->schema_id);
        if (id == NULL)
            return STATUS_OK;
        return refuse(err, id->span, "Leave out either the columns or the id.",
                      "%s gives the %s columns, so they cannot be listed too", id->name,
                      part->name);
    }
    const Property *wrap = given(declaration, PROPERTY_WRAP_SINGLE_VALUE);
    spec->unwrapped = spec->format->can_unwrap &&
                      (part->role == COLUMN_KEY || (wrap != NULL && wrap->number == 0));
    declaration->value_is_inferred = part->role == COLUMN_VALUE;
    Schema inferred;
    if (registered_columns(declaration, part, &inferred, err) == STATUS_OK &&
        columns_add_inferred(inferred, declaration->span, declaration->arena, source, err) ==
            STATUS_OK)
        return STATUS_OK;
    if (err->kind == ERROR_STATEMENT && err->hint[0] == '\0' && spec->schema_id == 0)
        error_fill_hint(err, part->role == COLUMN_KEY
                                 ? "Declare a KEY column, or set KEY_FORMAT='NONE' to have none."
                                 : "List the columns after the name, as in (ID INT, V STRING).");
    return blame_schema(declaration, part, "infer", err);
}

static Status check_named_schema(const Declaration *declaration, const RecordPart *part,
                                 Schema columns, Error *err)
{
    Schema registered;
    TRY(registered_columns(declaration, part, &registered, err));
    return inference_check_sink(registered, columns, spec_of(declaration, part), declaration->arena,
                                err);
}

static Status check_sink_schema(const Declaration *declaration, const RecordPart *part, Error *err)
{
    const Planner *planner = declaration->planner;
    const Source *sink = declaration->source;
    const Property *id = given(declaration, part->schema_id);
    Schema columns = source_part(sink, part->role);
    if (columns.count == 0 && id != NULL)
        return error_at(err, id->span, "%s does not apply, because %s has no %s column", id->name,
                        sink->name, part->name);
    if (columns.count == 0 || spec_of(declaration, part)->format->language == NULL ||
        planner->check_sink_schema == NULL)
        return STATUS_OK;
    if ((id != NULL && check_named_schema(declaration, part, columns, err) != STATUS_OK) ||
        planner->check_sink_schema(planner->context, sink, part->role, err) != STATUS_OK)
        return blame_schema(declaration, part, "write", err);
    return STATUS_OK;
}

/* Declarations */

static Status choose_topics(const Declaration *declaration, Error *err)
{
    const Properties *properties = &declaration->properties;
    Source *source = declaration->source;
    source->tuning = properties->tuning;
    TRY(reading_choose_bounds(properties, declaration->arena, source, err));
    TRY(reading_choose_topic_set(properties, declaration->arena, source, err));
    return source_has_topic_set(source) ? STATUS_OK : name_topic(declaration, err);
}

static Status sample_columns(Declaration *declaration, Error *err)
{
    declaration->value_is_inferred |= declaration->properties.of[PROPERTY_INFER_SCHEMA].number != 0;
    return reading_sample_columns(declaration->planner, &declaration->properties,
                                  declaration->arena, declaration->source, err);
}

Status plan_create_source(const Planner *planner, const AstStatement *statement, Arena *arena,
                          const Source **source, Error *err)
{
    Declaration declaration;
    TRY(begin(planner, statement, arena, &declaration, err));
    declaration.source->is_global = statement->global;
    declaration.source->read_only = statement->read_only;
    TRY(columns_declare(statement, arena, declaration.source, err));
    TRY(choose_format(&declaration, &key_part, planner->default_key_format, err));
    TRY(choose_format(&declaration, &value_part, planner->default_value_format, err));
    TRY(choose_topics(&declaration, err));
    TRY(infer_columns(&declaration, &key_part, err));
    TRY(sample_columns(&declaration, err));
    TRY(infer_columns(&declaration, &value_part, err));
    TRY(columns_check_complete(declaration.source, declaration.span, err));
    TRY(fit_formats(&declaration, err));
    TRY(choose_timestamp(&declaration, err));
    TRY(declare_time_semantics(&declaration.properties, declaration.source, err));
    TRY(declare_state_ttl(&declaration.properties, declaration.source, err));
    TRY(choose_window(&declaration, err));
    TRY(shape_topic(&declaration, err));
    *source = declaration.source;
    return STATUS_OK;
}

/* Sinks */

/* That of the leftmost source that has one. */
static FormatSpec inherited_key_format(const SinkOutline *outline)
{
    for (size_t i = 0; i < outline->source_count; i++) {
        if (strcmp(outline->sources[i]->key_format.format->name, no_format) != 0)
            return outline->sources[i]->key_format;
    }
    return outline->sources[0]->key_format;
}

static Status choose_sink_formats(const Declaration *declaration, const SinkOutline *outline,
                                  Error *err)
{
    Source *sink = declaration->source;
    sink->key_format = inherited_key_format(outline);
    sink->value_format = outline->sources[0]->value_format;
    const Property *stated = given_format(declaration, &key_part);
    if (outline->key_removed && stated != NULL && strcasecmp(stated->text, no_format) != 0)
        return error_at(err, stated->span, "%s sets a key format, but PARTITION BY NULL has no key",
                        stated->name);
    const char *key_format = outline->key_removed ? no_format : sink->key_format.format->name;
    if (strcmp(key_format, no_format) == 0 && schema_part(outline->schema, COLUMN_KEY).count > 0)
        key_format = declaration->planner->default_key_format;
    TRY(choose_format(declaration, &key_part, key_format, err));
    TRY(choose_format(declaration, &value_part, sink->value_format.format->name, err));
    return fit_formats(declaration, err);
}

static Status check_one_topic(const Declaration *declaration, Error *err)
{
    const Property *pattern = given(declaration, PROPERTY_KAFKA_TOPIC_PATTERN);
    const Property *list = given(declaration, PROPERTY_KAFKA_TOPIC);
    if (pattern == NULL && (list == NULL || strchr(list->text, ',') == NULL))
        return STATUS_OK;
    return refuse(err, pattern != NULL ? pattern->span : list->span,
                  "Name one topic in KAFKA_TOPIC.",
                  "a query cannot write to a list of topics or a pattern");
}

Status declare_sink(const Planner *planner, const AstStatement *statement,
                    const SinkOutline *outline, Arena *arena, const Source **sink, Error *err)
{
    Declaration declaration;
    TRY(begin(planner, statement, arena, &declaration, err));
    Source *source = declaration.source;
    const char *prefix = planner->sink_topic_prefix != NULL ? planner->sink_topic_prefix : "";
    source->schema = outline->schema;
    source->window_kind = outline->window_kind;
    source->window_size_ms = outline->window_size_ms;
    source->topic = arena_format(arena, "%s%s", prefix, source->name);
    source->partitions = outline->sources[0]->partitions;
    source->replicas = outline->sources[0]->replicas;
    source->tuning = client_tuning_for(&declaration.properties.tuning, CLIENT_PRODUCER);
    TRY(check_one_topic(&declaration, err));
    TRY(choose_sink_formats(&declaration, outline, err));
    TRY(choose_timestamp(&declaration, err));
    TRY(name_topic(&declaration, err));
    TRY(shape_topic(&declaration, err));
    TRY(check_sink_schema(&declaration, &key_part, err));
    TRY(check_sink_schema(&declaration, &value_part, err));
    *sink = source;
    return STATUS_OK;
}

void declare_print_sink(Buffer *out, const Source *sink, const SinkOutline *outline)
{
    PropertySet omitted = property_bit(PROPERTY_WINDOW_TYPE) | property_bit(PROPERTY_WINDOW_SIZE);
    if (outline->key_removed)
        omitted |= property_bit(PROPERTY_KEY_FORMAT);
    buffer_append_text(out, sink->kind == SOURCE_TABLE ? "CREATE TABLE " : "CREATE STREAM ");
    name_print_quoted(out, sink->name);
    buffer_append_byte(out, ' ');
    Source stated = *sink;
    stated.time_semantics = outline->time_semantics;
    stated.state_ttl_ms = outline->state_ttl_ms;
    properties_print(out, &stated, omitted);
    buffer_append_text(out, " AS ");
}
