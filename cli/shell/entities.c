#include "cli/shell/entities.h"

#include "cli/client/answer.h"
#include "cli/shell/layout.h"
#include "cli/shell/phrases.h"
#include "cli/shell/plan_tree.h"
#include "cli/terminal/grid.h"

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
    {"State", NULL, phrase_query_state_and_error},
    {"Sink", "sinks", NULL},
    {"Sink topic", "sinkKafkaTopics", NULL},
    {"Statement", "queryString", phrase_statement, .is_prose = true},
    {0},
};

/* An error would make the state's column too tall to read. */
static const Field screen_query_listing[] = {
    {"Query ID", "id", NULL},
    {"Type", "queryType", NULL},
    {"State", NULL, phrase_query_state},
    {"Sink", "sinks", NULL},
    {"Sink topic", "sinkKafkaTopics", NULL},
    {"Statement", "queryString", phrase_statement, .is_prose = true},
    {"Error", "error", phrase_query_error, .is_prose = true},
    {0},
};

static const Field topic_listing[] = {
    {"Topic", "name", NULL},
    {"Partitions", "replicaInfo", phrase_count},
    {"Replicas", "replicaInfo", phrase_replicas},
    {0},
};

static const Field extended_topic_listing[] = {
    {"Topic", "name", NULL},
    {"Partitions", "replicaInfo", phrase_count},
    {"Replicas", "replicaInfo", phrase_replicas},
    {"Consumers", "consumerCount", NULL},
    {"Consumer groups", "consumerGroupCount", NULL},
    {0},
};

static const Field group_listing[] = {
    {"Group", "groupId", NULL},
    {"State", "state", NULL},
    {"Members", "memberCount", NULL},
    {"Query ID", "queryId", NULL},
    {"Topics", "topics", .is_prose = true},
    {0},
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

static const Field screen_lag_listing[] = {
    {"Query ID", "queryId", NULL},
    {"Topic", "topic", NULL},
    {"Part", "partition", NULL},
    {"Committed offset", "committedOffset", NULL},
    {"End offset", "endOffset", NULL},
    {"Lag", "lag", NULL},
    {"Owner", NULL, phrase_owner, .is_prose = true},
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
    {"Error", "message", .is_prose = true},
    {0},
};

static const Field column_listing[] = {
    {"Column", "name", NULL},
    {"Type", "schema", phrase_type},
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
    layout_details(output, topic, details);
    layout_section(output, NULL);
    layout_listing(output, answer_member(topic, "partitions"), partitions);
    layout_section(output, NULL);
    layout_listing(output, answer_member(topic, "settings"), settings);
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
    layout_listing(output, answer_member(topic, "offsets"), offsets);
}

static void show_group_offsets(Output *output, json_object *group)
{
    char *title = memory_format("Consumer group %s", answer_text(group, "groupId"));
    layout_section(output, title);
    free(title);
    layout_each(output, answer_member(group, "topicSummaries"), show_topic_offsets);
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
        {"Written by", "writeQueries", phrase_query_ids},
        {"Read by", "readQueries", phrase_query_ids},
        {"Needed by", "sourceConstraints", NULL},
        {"Statistics", "statistics", NULL},
        {"Errors", "errorStats", NULL},
        {0},
    };
    layout_details(output, source, details);
    layout_section(output, NULL);
    layout_listing(output, answer_member(source, "fields"), column_listing);
    if (json_object_get_boolean(answer_member(source, "extended"))) {
        layout_section(output, NULL);
        layout_details(output, source, extended_details);
        layout_each(output, answer_member(source, "queryOffsetSummaries"), show_group_offsets);
    }
}

static void show_query_error(Output *output, json_object *error)
{
    layout_section(output, NULL);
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
        {"Properties", "overriddenProperties", phrase_settings},
        {0},
    };
    layout_details(output, query, details);
    layout_section(output, NULL);
    layout_listing(output, answer_member(query, "fields"), column_listing);
    layout_section(output, "Plan:");
    plan_tree_show(output, answer_text(query, "executionPlan"));
    layout_section(output, "Topology:");
    plan_tree_show(output, answer_text(query, "topology"));
    layout_each(output, answer_member(query, "queryErrors"), show_query_error);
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
        {"Arguments", "arguments", phrase_arguments},
        {"Returns", "returnType", NULL},
        {"Description", "description", .is_prose = true},
        {0},
    };
    layout_details(output, function, details);
    layout_section(output, NULL);
    layout_listing(output, answer_member(function, "functions"), overloads);
}

static void show_types(Output *output, json_object *types)
{
    if (!json_object_is_type(types, json_type_object))
        return;
    Grid grid = {.output = output};
    grid_add_column(&grid, "Type", (GridColumn){0});
    grid_add_column(&grid, "Definition", (GridColumn){0});
    Buffer text = {0};
    JSON_DOCUMENT_EACH_MEMBER(types, type) {
        text.length = 0;
        phrase_type(&text, type.val);
        grid_add_cell(&grid, bytes_of(type.key));
        grid_add_cell(&grid, buffer_bytes(&text));
    }
    buffer_free(&text);
    grid_finish(&grid);
}

static void show_message(Output *output, json_object *object)
{
    output_outcome(output, answer_text(object, "message"));
}

static void show_termination(Output *output, json_object *entity)
{
    output_remark(output, "Query %s terminated.", answer_text(entity, "queryId"));
}

static void show_assertion(Output *output, json_object *entity)
{
    (void)entity;
    output_outcome(output, "The assertion holds.");
}

/* An entity is a listing of the array at `member`, or else has a function to show that member, or
 * each element of it. */
typedef struct EntityKind {
    const char *type;
    const char *member; /* NULL for the entity itself. */
    const Field *listing;
    void (*show)(Output *output, json_object *object);
    const Field *screen_listing; /* If a table on a terminal has other columns. */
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
    {"queries", "queries", query_listing, NULL, screen_query_listing},
    {"queryDescription", "queryDescription", NULL, show_query},
    {"query_descriptions", "queryDescriptions", NULL, show_query},
    {"query_lag", "partitions", lag_listing, NULL, screen_lag_listing},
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
    bool is_list = json_object_is_type(content, json_type_array);
    if (kind->screen_listing != NULL && output->terminal.is_present &&
        output->format == OUTPUT_TABLE)
        layout_listing(output, content, kind->screen_listing);
    else if (kind->listing != NULL)
        layout_listing(output, content, kind->listing);
    else if (is_list)
        layout_each(output, content, kind->show);
    else
        kind->show(output, content);
    if (output->terminal.is_present && is_list &&
        (kind->listing != NULL || answer_count(content) == 0))
        output_row_count(output, answer_count(content));
}

static void show_as_json(Output *output, json_object *entity)
{
    Buffer text = {0};
    json_document_print(&text, entity);
    buffer_append_byte(&text, '\n');
    output_write_json(output, &text);
    buffer_free(&text);
}

Status entity_show(Output *output, json_object *entity, Error *err)
{
    json_object *command = answer_member(entity, "commandStatus");
    if (strcmp(answer_text(command, "status"), "ERROR") == 0)
        return answer_error(answer_text(command, "message"), err);
    const EntityKind *kind = find_kind(entity);
    if (output->format == OUTPUT_JSON)
        show_as_json(output, entity);
    else if (kind != NULL)
        show_as_kind(output, entity, kind);
    else
        layout_unknown(output, entity);
    json_object *warnings = answer_member(entity, "warnings");
    for (size_t i = 0; i < answer_count(warnings); i++)
        output_warning(output, answer_text(json_object_array_get_idx(warnings, i), "message"));
    return STATUS_OK;
}
