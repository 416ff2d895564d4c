/* Avro's rules of schema resolution, as a registry applies them to a new version. */
#include "runtime/formats/avro/avro.h"

typedef struct Pair {
    const AvroNode *reader;
    const AvroNode *writer;
} Pair;

typedef struct Comparison {
    /* The records whose fields are being compared. One that comes again inside itself adds no way
     * to fail. */
    Pair open[AVRO_DEPTH_MAX];
    int depth;
    int visits;
    Error *err;
} Comparison;

static Status compare(Comparison *comparison, const AvroNode *reader, const AvroNode *writer);

static bool has_name(AvroNames names, const char *name)
{
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i], name) == 0)
            return true;
    }
    return false;
}

static bool is_same_kind(const AvroNode *reader, const AvroNode *writer)
{
    if (reader->kind != writer->kind)
        return false;
    return reader->full_name == NULL || has_name(reader->aliases, writer->full_name) ||
           strcmp(avro_short_name(reader->full_name), avro_short_name(writer->full_name)) == 0;
}

static bool is_promotion(AvroKind reader, AvroKind writer)
{
    if (writer == AVRO_BYTES || writer == AVRO_STRING)
        return reader == AVRO_BYTES || reader == AVRO_STRING;
    return writer >= AVRO_INT && reader > writer && reader <= AVRO_DOUBLE;
}

static const char *describe(const AvroNode *node)
{
    return node->full_name != NULL ? node->full_name : avro_node_name(node);
}

static const AvroField *find_written(const AvroNode *writer, const AvroField *field)
{
    int index = name_index_find(&writer->field_names, field->name);
    for (size_t i = 0; i < field->aliases.count && index < 0; i++)
        index = name_index_find(&writer->field_names, field->aliases.items[i]);
    return index >= 0 ? &writer->fields[index] : NULL;
}

static Status compare_fields(Comparison *comparison, const AvroNode *reader, const AvroNode *writer)
{
    for (size_t i = 0; i < reader->field_count; i++) {
        const AvroField *field = &reader->fields[i];
        const AvroField *written = find_written(writer, field);
        if (written == NULL && field->default_json == NULL)
            return error_set(comparison->err, ERROR_REQUEST, "the new field %s has no default",
                             schema_excerpt(field->name).text);
        if (written != NULL && compare(comparison, field->node, written->node) != STATUS_OK)
            return schema_wrap_place(comparison->err, "field", field->name);
    }
    return STATUS_OK;
}

static Status compare_symbols(const AvroNode *reader, const AvroNode *writer, Error *err)
{
    for (size_t i = 0; i < writer->symbol_count && !reader->has_default_symbol; i++) {
        if (avro_find_symbol(reader, writer->symbols[i]) < 0)
            return error_set(err, ERROR_REQUEST, "the symbol %s is gone",
                             utf8_excerpt(writer->symbols[i]).text);
    }
    return STATUS_OK;
}

static Status compare_contents(Comparison *comparison, const AvroNode *reader,
                               const AvroNode *writer)
{
    for (int i = 0; i < comparison->depth; i++) {
        if (comparison->open[i].reader == reader && comparison->open[i].writer == writer)
            return STATUS_OK;
    }
    if (comparison->depth == AVRO_DEPTH_MAX)
        return error_set(comparison->err, ERROR_REQUEST, "the schemas are nested too deeply");
    comparison->open[comparison->depth++] = (Pair){reader, writer};
    Status status = reader->kind == AVRO_RECORD
                        ? compare_fields(comparison, reader, writer)
                        : compare(comparison, reader->element, writer->element);
    comparison->depth--;
    return status;
}

/* The branch of the reader's union that takes the writer's values, or the union if none does. */
static const AvroNode *choose_branch(const AvroNode *reader, const AvroNode *writer)
{
    const AvroNode *chosen = reader;
    for (size_t i = 0; i < reader->field_count; i++) {
        const AvroNode *branch = reader->fields[i].node;
        if (is_same_kind(branch, writer) && strcmp(describe(branch), describe(writer)) == 0)
            return branch;
        if (chosen == reader &&
            (is_same_kind(branch, writer) || is_promotion(branch->kind, writer->kind)))
            chosen = branch;
    }
    return chosen;
}

static Status compare(Comparison *comparison, const AvroNode *reader, const AvroNode *writer)
{
    Error *err = comparison->err;
    if (++comparison->visits > SCHEMA_VISITS_MAX)
        return error_set(err, ERROR_REQUEST, "the schemas are too large to compare");
    if (writer->kind == AVRO_UNION) {
        for (size_t i = 0; i < writer->field_count; i++)
            TRY(compare(comparison, reader, writer->fields[i].node));
        return STATUS_OK;
    }
    if (reader->kind == AVRO_UNION)
        reader = choose_branch(reader, writer);
    if (!is_same_kind(reader, writer) && !is_promotion(reader->kind, writer->kind))
        return error_set(err, ERROR_REQUEST, "the new %s cannot read the old %s",
                         schema_excerpt(describe(reader)).text,
                         schema_excerpt(describe(writer)).text);
    if (reader->decimal != NULL && writer->decimal != NULL &&
        reader->decimal->scale != writer->decimal->scale)
        return error_set(err, ERROR_REQUEST, "the scale changes from %d to %d",
                         writer->decimal->scale, reader->decimal->scale);
    if (reader->size != writer->size)
        return error_set(err, ERROR_REQUEST, "the size changes from %zu to %zu", writer->size,
                         reader->size);
    if (reader->kind == AVRO_RECORD || reader->element != NULL)
        return compare_contents(comparison, reader, writer);
    return compare_symbols(reader, writer, err);
}

Status avro_check_backward(const AvroNode *newer, const AvroNode *older, Error *err)
{
    Comparison comparison = {.err = err};
    return compare(&comparison, newer, older);
}
