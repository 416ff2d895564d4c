#include "cli/shell/entities.h"

#include "cli/client/answer.h"
#include "cli/shell/grid.h"
#include "parser/lexer.h"
#include "parser/print.h"

/* A column of a listing, or a line of a description. A list of them ends with a NULL heading. */
typedef struct Field {
    const char *heading;
    const char *member;                             /* NULL for the whole object. */
    void (*print)(Buffer *out, json_object *value); /* NULL for print_value. */
} Field;

/* Values */

/* A list reads better as "a, b" than as JSON. */
static void print_value(Buffer *out, json_object *value)
{
    if (value != NULL && !json_object_is_type(value, json_type_array))
        json_document_print_unquoted(out, value);
    for (size_t i = 0; i < answer_count(value); i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        print_value(out, json_object_array_get_idx(value, i));
    }
}

static void print_members(Buffer *out, json_object *objects, const char *member)
{
    for (size_t i = 0; i < answer_count(objects); i++)
        buffer_append_format(out, "%s%s", i > 0 ? ", " : "",
                             answer_text(json_object_array_get_idx(objects, i), member));
}

static void print_query_ids(Buffer *out, json_object *queries)
{
    print_members(out, queries, "id");
}

static void print_count(Buffer *out, json_object *array)
{
    buffer_append_format(out, "%zu", answer_count(array));
}

/* On one line, however it was laid out. */
static void print_statement(Buffer *out, json_object *sql)
{
    if (!json_object_is_type(sql, json_type_string))
        return;
    Lexer lexer = lexer_of(sql_piece_of(json_document_string(sql)));
    const char *previous_end = NULL;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END_OF_TEXT;) {
        buffer_append_text(out, previous_end != NULL && token.start != previous_end ? " " : "");
        buffer_append_bytes(out, token_bytes(token));
        previous_end = lexer.rest.text.data;
    }
}

/* The states that servers report, which unlike the overall one may be PAUSED. */
static void print_states(Buffer *out, json_object *object)
{
    if (!json_object_is_type(object, json_type_object))
        return;
    struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator at = json_object_iter_begin(object);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
        buffer_append_format(out, "%s%s", out->length > 0 ? ", " : "",
                             json_object_iter_peek_name(&at));
}

static void print_query_state(Buffer *out, json_object *query)
{
    print_states(out, answer_member(query, "statusCount"));
    json_object *restore = answer_member(query, "restoring");
    double total = json_object_get_double(answer_member(restore, "total"));
    if (total > 0)
        buffer_append_format(out, " (restoring, %.0f%%)",
                             100 * json_object_get_double(answer_member(restore, "replayed")) /
                                 total);
    const char *error = answer_text(query, "error");
    if (error[0] != '\0')
        buffer_append_format(out, ": %.*s", (int)strcspn(error, "\n"), error);
}

/* Nothing for an empty object. */
static void print_settings(Buffer *out, json_object *settings)
{
    if (json_object_is_type(settings, json_type_object) && json_object_object_length(settings) > 0)
        json_document_print(out, settings);
}

/* One count for each partition, which are nearly always the same. */
static void print_replicas(Buffer *out, json_object *counts)
{
    size_t count = answer_count(counts);
    bool uniform = count > 0;
    for (size_t i = 1; i < count && uniform; i++)
        uniform = json_object_equal(json_object_array_get_idx(counts, 0),
                                    json_object_array_get_idx(counts, i));
    print_value(out, uniform ? json_object_array_get_idx(counts, 0) : counts);
}

static void print_type(Buffer *out, json_object *schema)
{
    const char *kind = answer_text(schema, "type");
    json_object *parameters = answer_member(schema, "parameters");
    json_object *member = answer_member(schema, "memberSchema");
    json_object *fields = answer_member(schema, "fields");
    buffer_append_text(out, kind);
    if (parameters != NULL)
        buffer_append_format(out, "(%s, %s)", answer_text(parameters, "precision"),
                             answer_text(parameters, "scale"));
    if (member == NULL && fields == NULL)
        return;
    /* The protocol does not tell a map's key type. */
    buffer_append_text(out, strcmp(kind, "MAP") == 0 ? "<..., " : "<");
    if (member != NULL)
        print_type(out, member);
    for (size_t i = 0; i < answer_count(fields); i++) {
        json_object *field = json_object_array_get_idx(fields, i);
        buffer_append_text(out, i > 0 ? ", " : "");
        ast_print_name(out, answer_text(field, "name"));
        buffer_append_text(out, " ");
        print_type(out, answer_member(field, "schema"));
    }
    buffer_append_text(out, ">");
}

static void print_arguments(Buffer *out, json_object *arguments)
{
    buffer_append_text(out, "(");
    for (size_t i = 0; i < answer_count(arguments); i++) {
        json_object *argument = json_object_array_get_idx(arguments, i);
        const char *name = answer_text(argument, "name");
        buffer_append_format(out, "%s%s%s%s%s", i > 0 ? ", " : "", name, name[0] != '\0' ? " " : "",
                             answer_text(argument, "type"),
                             json_object_get_boolean(answer_member(argument, "isVariadic")) ? "..."
                                                                                            : "");
    }
    buffer_append_text(out, ")");
}

static void print_field(Buffer *out, const Field *field, json_object *object)
{
    out->length = 0;
    json_object *value = field->member != NULL ? answer_member(object, field->member) : object;
    (field->print != NULL ? field->print : print_value)(out, value);
}

/* Layouts */

static void show_listing(Output *output, json_object *objects, const Field *fields)
{
    Grid grid = {.output = output};
    Buffer text = {0};
    for (const Field *field = fields; field->heading != NULL; field++)
        grid_add_column(&grid, field->heading, (GridColumn){0});
    for (size_t i = 0; i < answer_count(objects); i++) {
        for (const Field *field = fields; field->heading != NULL; field++) {
            print_field(&text, field, json_object_array_get_idx(objects, i));
            grid_add_cell(&grid, buffer_bytes(&text));
        }
    }
    buffer_free(&text);
    grid_finish(&grid);
}

/* Leaves out what is empty. Text of several lines starts on a line of its own. */
static void show_details(Output *output, json_object *object, const Field *fields)
{
    Buffer text = {0};
    for (const Field *field = fields; field->heading != NULL; field++) {
        print_field(&text, field, object);
        if (strchr(buffer_text(&text), '\n') != NULL)
            output_remark(output, "%s:\n%s", field->heading, buffer_text(&text));
        else if (text.length > 0)
            output_remark(output, "%-13s: %s", field->heading, buffer_text(&text));
    }
    buffer_free(&text);
}

static void show_each(Output *output, json_object *objects, void (*show)(Output *, json_object *))
{
    for (size_t i = 0; i < answer_count(objects); i++) {
        if (i > 0)
            output_remark(output, "\n");
        show(output, json_object_array_get_idx(objects, i));
    }
}

/* Entities */

static const Field source_listing[] = {
    {"Name", "name", NULL},
    {"Topic", "topic", NULL},
    {"Key format", "keyFormat", NULL},
    {"Value format", "valueFormat", NULL},
    {"Windowed", "isWindowed", NULL},
    {0},
};

static const Field query_listing[] = {
    {"Query ID", "id", NULL},
    {"Type", "queryType", NULL},
    {"State", NULL, print_query_state},
    {"Sink", "sinks", NULL},
    {"Sink topic", "sinkKafkaTopics", NULL},
    {"Statement", "queryString", print_statement},
    {0},
};

static const Field topic_listing[] = {
    {"Topic", "name", NULL},
    {"Partitions", "replicaInfo", print_count},
    {"Replicas", "replicaInfo", print_replicas},
    {0},
};

static const Field extended_topic_listing[] = {
    {"Topic", "name", NULL},
    {"Partitions", "replicaInfo", print_count},
    {"Replicas", "replicaInfo", print_replicas},
    {"Consumers", "consumerCount", NULL},
    {"Consumer groups", "consumerGroupCount", NULL},
    {0},
};

static const Field group_listing[] = {
    {"Group", "groupId", NULL},    {"State", "state", NULL},   {"Members", "memberCount", NULL},
    {"Query ID", "queryId", NULL}, {"Topics", "topics", NULL}, {0},
};

static const Field lag_listing[] = {
    {"Query ID", "queryId", NULL},
    {"Topic", "topic", NULL},
    {"Partition", "partition", NULL},
    {"Committed offset", "committedOffset", NULL},
    {"End offset", "endOffset", NULL},
    {"Lag", "lag", NULL},
    {"Owner", "owner", NULL},
    {"Host", "ownerHost", NULL},
    {0},
};

static const Field function_listing[] = {
    {"Function", "name", NULL},
    {"Type", "type", NULL},
    {"Category", "category", NULL},
    {0},
};

static const Field property_listing[] = {
    {"Property", "name", NULL},
    {"Level", "level", NULL},
    {"Value", "value", NULL},
    {0},
};

static const Field variable_listing[] = {
    {"Variable", "name", NULL},
    {"Value", "value", NULL},
    {0},
};

static const Field letter_listing[] = {
    {"Topic", "topic", NULL},
    {"Partition", "partition", NULL},
    {"Offset", "offset", NULL},
    {"Attempts", "attempts", NULL},
    {"Key", "key", NULL},
    {"Value", "value", NULL},
    {"Step", "stacktrace", NULL},
    {"Error", "message", NULL},
    {0},
};

static const Field column_listing[] = {
    {"Column", "name", NULL},
    {"Type", "schema", print_type},
    {"Role", "type", NULL},
    {0},
};

static void show_topic(Output *output, json_object *topic)
{
    static const Field details[] = {{"Topic", "name", NULL}, {0}};
    static const Field partitions[] = {
        {"Partition", "partition", NULL},
        {"Leader", "leader", NULL},
        {"Replicas", "replicas", NULL},
        {"In sync", "inSyncReplicas", NULL},
        {"Start offset", "startOffset", NULL},
        {"End offset", "endOffset", NULL},
        {0},
    };
    static const Field settings[] = {
        {"Setting", "name", NULL},
        {"Value", "value", NULL},
        {"Default", "isDefault", NULL},
        {0},
    };
    show_details(output, topic, details);
    show_listing(output, answer_member(topic, "partitions"), partitions);
    show_listing(output, answer_member(topic, "settings"), settings);
}

static void show_topic_offsets(Output *output, json_object *topic)
{
    static const Field offsets[] = {
        {"Partition", "partition", NULL},
        {"Start offset", "logStartOffset", NULL},
        {"End offset", "logEndOffset", NULL},
        {"Committed offset", "consumerOffset", NULL},
        {0},
    };
    output_remark(output, "Topic %s", answer_text(topic, "kafkaTopic"));
    show_listing(output, answer_member(topic, "offsets"), offsets);
}

static void show_group_offsets(Output *output, json_object *group)
{
    output_remark(output, "Consumer group %s", answer_text(group, "groupId"));
    show_each(output, answer_member(group, "topicSummaries"), show_topic_offsets);
}

static void show_source(Output *output, json_object *source)
{
    static const Field details[] = {
        {"Name", "name", NULL},
        {"Type", "type", NULL},
        {"Description", "description", NULL},
        {"Topic", "topic", NULL},
        {"Partitions", "partitions", NULL},
        {"Replicas", "replication", NULL},
        {"Key format", "keyFormat", NULL},
        {"Value format", "valueFormat", NULL},
        {"Window", "windowType", NULL},
        {"Timestamp", "timestamp", NULL},
        {0},
    };
    static const Field extended_details[] = {
        {"Statement", "statement", NULL},
        {"Written by", "writeQueries", print_query_ids},
        {"Read by", "readQueries", print_query_ids},
        {"Needed by", "sourceConstraints", NULL},
        {"Statistics", "statistics", NULL},
        {"Errors", "errorStats", NULL},
        {0},
    };
    show_details(output, source, details);
    show_listing(output, answer_member(source, "fields"), column_listing);
    if (json_object_get_boolean(answer_member(source, "extended"))) {
        show_details(output, source, extended_details);
        show_each(output, answer_member(source, "queryOffsetSummaries"), show_group_offsets);
    }
}

static void show_query_error(Output *output, json_object *error)
{
    output_remark(output, "Error: %s", answer_text(error, "errorMessage"));
}

static void show_query(Output *output, json_object *query)
{
    static const Field details[] = {
        {"Query ID", "id", NULL},
        {"Type", "queryType", NULL},
        {"State", "state", NULL},
        {"Statement", "statementText", NULL},
        {"Sources", "sources", NULL},
        {"Sink", "sinks", NULL},
        {"Window", "windowType", NULL},
        {"Group", "consumerGroupId", NULL},
        {"Properties", "overriddenProperties", print_settings},
        {0},
    };
    static const Field plans[] = {
        {"Plan", "executionPlan", NULL}, {"Topology", "topology", NULL}, {0}};
    show_details(output, query, details);
    show_listing(output, answer_member(query, "fields"), column_listing);
    show_details(output, query, plans);
    show_each(output, answer_member(query, "queryErrors"), show_query_error);
}

static void show_function(Output *output, json_object *function)
{
    static const Field details[] = {
        {"Name", "name", NULL},
        {"Type", "type", NULL},
        {"Description", "description", NULL},
        {0},
    };
    static const Field overloads[] = {
        {"Arguments", "arguments", print_arguments},
        {"Returns", "returnType", NULL},
        {"Description", "description", NULL},
        {0},
    };
    show_details(output, function, details);
    show_listing(output, answer_member(function, "functions"), overloads);
}

static void show_types(Output *output, json_object *types)
{
    if (!json_object_is_type(types, json_type_object))
        return;
    Grid grid = {.output = output};
    grid_add_column(&grid, "Type", (GridColumn){0});
    grid_add_column(&grid, "Definition", (GridColumn){0});
    Buffer text = {0};
    struct json_object_iterator end = json_object_iter_end(types);
    for (struct json_object_iterator at = json_object_iter_begin(types);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        text.length = 0;
        print_type(&text, json_object_iter_peek_value(&at));
        grid_add_cell(&grid, bytes_of(json_object_iter_peek_name(&at)));
        grid_add_cell(&grid, buffer_bytes(&text));
    }
    buffer_free(&text);
    grid_finish(&grid);
}

static void show_message(Output *output, json_object *object)
{
    output_remark(output, "%s", answer_text(object, "message"));
}

static void show_termination(Output *output, json_object *entity)
{
    output_remark(output, "Query %s terminated.", answer_text(entity, "queryId"));
}

static void show_assertion(Output *output, json_object *entity)
{
    (void)entity;
    output_remark(output, "The assertion holds.");
}

/* An entity is a listing of the array at `member`, or else has a function to show that member, or
 * each element of it. */
typedef struct EntityKind {
    const char *type;
    const char *member; /* NULL for the entity itself. */
    const Field *listing;
    void (*show)(Output *output, json_object *object);
} EntityKind;

static const EntityKind entity_kinds[] = {
    {"assert_schema", NULL, NULL, show_assertion},
    {"assert_topic", NULL, NULL, show_assertion},
    {"consumer_groups", "groups", group_listing, NULL},
    {"currentStatus", "commandStatus", NULL, show_message},
    {"dead_letters", "deadLetters", letter_listing, NULL},
    {"describe_function", NULL, NULL, show_function},
    {"function_names", "functions", function_listing, NULL},
    {"kafka_topics", "topics", topic_listing, NULL},
    {"kafka_topics_extended", "topics", extended_topic_listing, NULL},
    {"properties", "properties", property_listing, NULL},
    {"queries", "queries", query_listing, NULL},
    {"queryDescription", "queryDescription", NULL, show_query},
    {"query_descriptions", "queryDescriptions", NULL, show_query},
    {"query_lag", "partitions", lag_listing, NULL},
    {"sourceDescription", "sourceDescription", NULL, show_source},
    {"source_descriptions", "sourceDescriptions", NULL, show_source},
    {"streams", "streams", source_listing, NULL},
    {"tables", "tables", source_listing, NULL},
    {"terminate_query", NULL, NULL, show_termination},
    {"topic_description", "topic", NULL, show_topic},
    {"type_list", "types", NULL, show_types},
    {"variables", "variables", variable_listing, NULL},
    {"warning_entity", NULL, NULL, show_message},
};

static const EntityKind *find_kind(json_object *entity)
{
    for (size_t i = 0; i < COUNT_OF(entity_kinds); i++) {
        if (strcmp(entity_kinds[i].type, answer_text(entity, "@type")) == 0)
            return &entity_kinds[i];
    }
    return NULL;
}

static void show_as_kind(Output *output, json_object *entity, const EntityKind *kind)
{
    json_object *content = kind->member != NULL ? answer_member(entity, kind->member) : entity;
    if (kind->listing != NULL)
        show_listing(output, content, kind->listing);
    else if (json_object_is_type(content, json_type_array))
        show_each(output, content, kind->show);
    else
        kind->show(output, content);
}

static void show_as_json(Output *output, json_object *entity)
{
    Buffer text = {0};
    json_document_print(&text, entity);
    buffer_append_byte(&text, '\n');
    if (output->format == OUTPUT_JSON)
        output_write(output, &text);
    else
        output_remark(output, "%s", buffer_text(&text));
    buffer_free(&text);
}

Status entity_show(Output *output, json_object *entity, Error *err)
{
    json_object *command = answer_member(entity, "commandStatus");
    if (strcmp(answer_text(command, "status"), "ERROR") == 0)
        return answer_error(answer_text(command, "message"), err);
    const EntityKind *kind = find_kind(entity);
    if (kind != NULL && output->format != OUTPUT_JSON)
        show_as_kind(output, entity, kind);
    else
        show_as_json(output, entity);
    json_object *warnings = answer_member(entity, "warnings");
    for (size_t i = 0; i < answer_count(warnings); i++)
        output_warning(output, answer_text(json_object_array_get_idx(warnings, i), "message"));
    return STATUS_OK;
}
