#include "cli/test/scenario.h"

#include "cli/test/topic_schemas.h"
#include "parser/parser.h"
#include "runtime/formats/client_json.h"

static Status set_properties(Sandbox *sandbox, json_object *root, Error *err)
{
    json_object *properties;
    TRY(member_optional(root, "properties", json_type_object, &properties, err));
    if (properties == NULL)
        return STATUS_OK;
    struct json_object_iterator end = json_object_iter_end(properties);
    for (struct json_object_iterator member = json_object_iter_begin(properties);
         !json_object_iter_equal(&member, &end); json_object_iter_next(&member)) {
        const char *name = json_object_iter_peek_name(&member);
        const char *value = json_object_get_string(json_object_iter_peek_value(&member));
        if (value == NULL)
            return error_set(err, ERROR_REQUEST, "the property %s is null", name);
        TRY(settings_set(sandbox->settings, SETTING_LEVEL_QUERY, name, value, err));
    }
    return STATUS_OK;
}

/* 0 if the member is missing. */
static Status read_count(json_object *topic, const char *name, int32_t *count, Error *err)
{
    json_object *value;
    TRY(member_optional(topic, name, json_type_int, &value, err));
    *count = json_object_get_int(value);
    if (value != NULL && *count < 1)
        return error_set(err, ERROR_REQUEST, "\"%s\" must be at least 1", name);
    return STATUS_OK;
}

/* A topic with no partition count is left to its CREATE statement. The formats that an entry names
 * describe its schemas; records are encoded as their stream or table says. */
static Status create_topic(Sandbox *sandbox, json_object *entry, Error *err)
{
    static const char *const known[] = {"name",
                                        "partitions",
                                        "replicas",
                                        "keyFormat",
                                        "keySchema",
                                        "keySchemaId",
                                        "keySchemaReferences",
                                        "valueFormat",
                                        "valueSchema",
                                        "valueSchemaId",
                                        "valueSchemaReferences",
                                        NULL};
    LogTopic topic = {0};
    int32_t replicas; /* There are no brokers to keep them. */
    TRY(members_check(entry, known, err));
    TRY(member_text(entry, "name", &topic.name, err));
    TRY(read_count(entry, "partitions", &topic.partitions, err));
    TRY(read_count(entry, "replicas", &replicas, err));
    if (topic.partitions == 0)
        return STATUS_OK;
    return log_create_topic(engine_log(sandbox->engine), &topic, NULL, 0, err);
}

Status scenario_prepare(Sandbox *sandbox, const Document *document, Failure *failure)
{
    Error *err = &failure->error;
    /* As in ksqlDB's test runner, a sink's topic may be given any schema. */
    TRY(settings_set(sandbox->settings, SETTING_LEVEL_QUERY,
                     setting_name(SETTING_SCHEMA_COMPATIBILITY), "none", err));
    if (set_properties(sandbox, document->root, err) != STATUS_OK)
        return document_blame(document, "properties", failure);
    json_object *topics;
    if (member_optional(document->root, "topics", json_type_array, &topics, err) != STATUS_OK)
        return document_blame(document, "topics", failure);
    for (size_t i = 0; i < element_count(topics); i++) {
        if (create_topic(sandbox, json_object_array_get_idx(topics, i), err) != STATUS_OK)
            return document_blame_element(document, "topics", i, failure);
    }
    return topic_schemas_register(sandbox, document, failure);
}

Status scenario_execute(Sandbox *sandbox, Bytes sql, Error *err)
{
    SqlPiece rest = sql_piece_of(sql);
    size_t count = 0;
    for (SqlPiece piece; sql_split(&rest, &piece) != SQL_SPLIT_END; count++) {
        const AstStatement *statement;
        TRY(sandbox_parse(sandbox, piece, &statement, err));
        if (sandbox_execute(sandbox, statement, err) == STATUS_OK)
            continue;
        if (err->span.line == 0)
            err->span = statement->span;
        return STATUS_ERROR;
    }
    return count > 0 ? STATUS_OK : error_set(err, ERROR_REQUEST, "there are no statements to run");
}

Status scenario_record_topic(json_object *record, const char **topic, Error *err)
{
    static const char *const known[] = {"topic",  "key",     "value", "timestamp",
                                        "window", "headers", NULL};
    TRY(members_check(record, known, err));
    return member_text(record, "topic", topic, err);
}

static Status feed_input(Sandbox *sandbox, json_object *input, bool *query_failed, Error *err)
{
    const char *topic;
    TRY(scenario_record_topic(input, &topic, err));
    TRY(sandbox_feed(sandbox, topic, input, err));
    *query_failed = sandbox_settle(sandbox, err) != STATUS_OK;
    return *query_failed ? STATUS_ERROR : STATUS_OK;
}

Status scenario_feed(Sandbox *sandbox, const Document *document, bool *query_failed,
                     Failure *failure)
{
    Error *err = &failure->error;
    json_object *inputs;
    *query_failed = false;
    if (member_optional(document->root, "inputs", json_type_array, &inputs, err) != STATUS_OK)
        return document_blame(document, "inputs", failure);
    for (size_t i = 0; i < element_count(inputs); i++) {
        json_object *input = json_object_array_get_idx(inputs, i);
        if (feed_input(sandbox, input, query_failed, err) != STATUS_OK) {
            error_fill_context(err, "input %zu", i + 1);
            return document_blame_element(document, "inputs", i, failure);
        }
    }
    return STATUS_OK;
}

static void print_source(Buffer *out, const Source *source)
{
    Buffer schema = {0};
    source_print_columns(&schema, source, "KEY");
    buffer_append_text(out, "{\"name\":");
    client_json_string(out, bytes_of(source->name));
    buffer_append_format(out, ",\"type\":\"%s\",\"topic\":", source_type_name(source));
    client_json_string(out, bytes_of(source->topic));
    buffer_append_text(out, ",\"schema\":");
    client_json_string(out, buffer_bytes(&schema));
    buffer_append_byte(out, '}');
    buffer_free(&schema);
}

void scenario_print(Buffer *out, Sandbox *sandbox)
{
    const char *separator = "\n  ";
    buffer_append_text(out, "{\"outputs\": [");
    for (size_t i = 0; i < sandbox->topics.count; i++) {
        const CapturedTopic *topic = sandbox->topics.items[i];
        for (size_t j = 0; j < topic->records.count; j++) {
            buffer_append_text(out, separator);
            sandbox_print_record(out, sandbox, topic, &topic->records.items[j]);
            separator = ",\n  ";
        }
    }
    buffer_append_text(out, "],\n \"sources\": [");
    Planner planner = sandbox_planner(sandbox);
    for (size_t i = 0; i < planner.source_count; i++) {
        buffer_append_text(out, i > 0 ? ",\n  " : "\n  ");
        print_source(out, planner.sources[i]);
    }
    buffer_append_text(out, "]}\n");
}
