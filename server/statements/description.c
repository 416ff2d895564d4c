#include "server/statements/description.h"

#include "server/document.h"
#include "server/names.h"

static json_object *append_field(json_object *fields, const char *name, const Type *type);

void description_fill_schema(json_object *schema, const Type *type)
{
    document_put_text(schema, "type", type_kind_name(type->kind));
    document_put(schema, "fields", NULL);
    document_put(schema, "memberSchema", NULL);
    if (type->kind == TYPE_STRUCT) {
        json_object *fields = document_put_array(schema, "fields");
        for (size_t i = 0; i < type->field_count; i++)
            append_field(fields, type->fields[i].name, type->fields[i].type);
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_MAP) {
        description_fill_schema(document_put_object(schema, "memberSchema"), type->element);
    } else if (type->kind == TYPE_DECIMAL) {
        json_object *parameters = document_put_object(schema, "parameters");
        document_put_number(parameters, "precision", type->precision);
        document_put_number(parameters, "scale", type->scale);
    }
}

static json_object *append_field(json_object *fields, const char *name, const Type *type)
{
    json_object *field = document_append_object(fields);
    document_put_text(field, "name", name);
    description_fill_schema(document_put_object(field, "schema"), type);
    return field;
}

void description_put_fields(json_object *parent, Schema schema)
{
    json_object *fields = document_put_array(parent, "fields");
    for (size_t i = 0; i < schema.count; i++) {
        json_object *field = append_field(fields, schema.columns[i].name, schema.columns[i].type);
        if (schema.columns[i].role == COLUMN_KEY)
            document_put_text(field, "type", "KEY");
    }
}

void description_put_source_fields(json_object *parent, const Source *source)
{
    size_t first_header = source_first_header(source);
    description_put_fields(parent, (Schema){source->schema.columns, first_header});
    json_object *fields = json_object_object_get(parent, "fields");
    for (size_t i = 0; i < source->header_count; i++) {
        const Column *column = &source->schema.columns[first_header + i];
        json_object *field = append_field(fields, column->name, column->type);
        document_put_text(field, "type", "HEADER");
        if (source->header_keys[i] != NULL)
            document_put_text(field, "headerKey", source->header_keys[i]);
    }
}

void description_put_window(json_object *parent, WindowKind kind)
{
    static const char *const names[] = {
        [WINDOW_NONE] = NULL,         [WINDOW_TUMBLING] = "TUMBLING", [WINDOW_HOPPING] = "HOPPING",
        [WINDOW_SESSION] = "SESSION", [WINDOW_SLIDING] = "SLIDING",
    };
    document_put_text(parent, "windowType", names[kind]);
}

QueryStatus description_query_status(Execution *execution, const Entry *entry)
{
    QueryStatus status = {.state = QUERY_FAILED};
    RunningQuery *running = queries_find(execution->engine->queries, entry);
    if (running != NULL) {
        query_status(running_query_handle(running), &execution->arena, &status);
        running_query_release(running);
    }
    /* The catalog knows of a PAUSE or a RESUME before the query's thread has acted on it. */
    if (status.state != QUERY_FAILED)
        status.state =
            entry_list_contains(&execution->snapshot->paused, entry) ? QUERY_PAUSED : QUERY_RUNNING;
    return status;
}

const char *description_state_name(const QueryStatus *status)
{
    if (status->state == QUERY_PAUSED)
        return "PAUSED";
    if (status->finished)
        return "FINISHED";
    return status->state == QUERY_FAILED ? "ERROR" : "RUNNING";
}

const char *description_overall_state(const char *state_name)
{
    return strcmp(state_name, "PAUSED") == 0 ? "RUNNING" : state_name;
}

const char *description_host(const Engine *engine)
{
    return peer_host(cluster_self(engine->cluster));
}

const char *description_group_id(Execution *execution, const Entry *entry)
{
    const char *service_id = settings_text(execution->engine->settings, SETTING_SERVICE_ID);
    return names_application_id(&execution->arena, service_id, entry_query_id(entry));
}

/* `plan` is NULL for a push query. */
static json_object *append_query(json_object *list, const char *id, const char *statement,
                                 const Plan *plan, const char *state)
{
    const Source *sink = plan != NULL ? plan->sink : NULL;
    json_object *query = document_append_object(list);
    document_put_text(query, "queryString", statement);
    json_object *sinks = document_put_array(query, "sinks");
    json_object *topics = document_put_array(query, "sinkKafkaTopics");
    if (sink != NULL) {
        document_append(sinks, document_text(sink->name));
        document_append(topics, document_text(sink->topic));
    }
    document_put_text(query, "id", id);
    document_put_number(document_put_object(query, "statusCount"), state, 1);
    document_put_text(query, "queryType", plan != NULL ? "PERSISTENT" : "PUSH");
    document_put_text(query, "state", description_overall_state(state));
    return query;
}

void description_put_recovery(json_object *query, const QueryStatus *status)
{
    if (status->state == QUERY_FAILED && status->failed_at_ms != 0)
        document_put_text(query, "error", error_text(&status->failure).text);
    if (status->restore.total == 0)
        return;
    json_object *restore = document_put_object(query, "restoring");
    document_put_number(restore, "replayed", status->restore.replayed);
    document_put_number(restore, "total", status->restore.total);
}

void description_append_persistent_query(Execution *execution, json_object *list,
                                         const Entry *entry)
{
    QueryStatus status = description_query_status(execution, entry);
    json_object *query = append_query(list, entry_query_id(entry), entry->command.statement,
                                      entry->plan, description_state_name(&status));
    description_put_recovery(query, &status);
}

void description_append_push_query(json_object *list, const char *id, const char *statement)
{
    append_query(list, id, statement, NULL, "RUNNING");
}

typedef VECTOR(PartitionProgress) ProgressList;

static Status add_topic_progress(Execution *execution, const QueryStatus *status, const char *topic,
                                 ProgressList *list, Error *err)
{
    Log *log = execution->engine->log;
    Arena *arena = &execution->arena;
    LogPosition *starts;
    LogPosition *ends;
    size_t start_count;
    size_t end_count;
    TRY(log_topic_edges(log, topic, LOG_START, arena, &starts, &start_count, err));
    TRY(log_topic_edges(log, topic, LOG_COMMITTED_END, arena, &ends, &end_count, err));
    for (size_t i = 0; i < status->committed_count; i++) {
        const LogPosition *committed = &status->committed[i];
        size_t partition = (size_t)committed->partition;
        if (strcmp(committed->topic, topic) != 0 || partition >= start_count ||
            partition >= end_count)
            continue;
        PartitionProgress progress = {topic, committed->partition, starts[partition].offset,
                                      ends[partition].offset, committed->offset};
        VECTOR_PUSH_IN(arena, list, progress);
    }
    return STATUS_OK;
}

static bool is_first_of_its_topic(const LogPosition *positions, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (strcmp(positions[i].topic, positions[index].topic) == 0)
            return false;
    }
    return true;
}

const PartitionProgress *description_progress(Execution *execution, const QueryStatus *status,
                                              size_t *count)
{
    ProgressList list = {0};
    for (size_t i = 0; i < status->committed_count; i++) {
        Error err;
        if (is_first_of_its_topic(status->committed, i) &&
            add_topic_progress(execution, status, status->committed[i].topic, &list, &err) !=
                STATUS_OK)
            execution_warn(execution, err.message);
    }
    *count = list.count;
    return list.items;
}
