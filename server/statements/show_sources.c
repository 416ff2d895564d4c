/* show_sources.c: the statements that list and describe streams and tables. */
#include <inttypes.h>

#include "base/clock.h"
#include "server/document.h"
#include "server/names.h"
#include "server/statements/description.h"
#include "server/statements/handlers.h"

static void put_summary(json_object *parent, const Source *source)
{
    document_put_text(parent, "type", names_source_keyword(source->kind));
    document_put_text(parent, "name", source->name);
    document_put_text(parent, "topic", source->topic);
    document_put_text(parent, "keyFormat", source->key_format.format->name);
    document_put_text(parent, "valueFormat", source->value_format.format->name);
}

static void put_queries(Execution *execution, json_object *description, const Entry *entry)
{
    json_object *readers = document_put_array(description, "readQueries");
    json_object *writers = document_put_array(description, "writeQueries");
    json_object *constraints = document_put_array(description, "sourceConstraints");
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        const Entry *query = queries->items[i];
        if (entry_writes(query, entry->source->name))
            description_append_persistent_query(execution, writers, query);
        if (!entry_reads(query, entry->source->name))
            continue;
        description_append_persistent_query(execution, readers, query);
        if (query != entry)
            document_append(constraints, document_text(query->plan->sink->name));
    }
}

static void put_topic_shape(Execution *execution, json_object *description, const Source *source)
{
    TopicShape shape;
    Error err;
    if (execution_describe_source_topic(execution, source, &shape, &err) != STATUS_OK) {
        shape = (TopicShape){0};
        execution_warn(execution, err.message);
    }
    document_put_number(description, "partitions", shape.partitions);
    document_put_number(description, "replication", shape.replicas);
}

typedef struct Figure {
    const char *name;
    uint64_t value;
} Figure;

/* Both as free text and as a list. */
static void put_figures(Execution *execution, json_object *description, const char *text_member,
                        const char *list_member, const Figure *figures, size_t count)
{
    json_object *list = document_put_array(description, list_member);
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_append_format(&text, "%s%s: %" PRIu64, i > 0 ? "  " : "", figures[i].name,
                             figures[i].value);
        json_object *item = document_append_object(list);
        document_put_text(item, "name", figures[i].name);
        document_put_text(item, "host", description_host(execution->engine));
        document_put_number(item, "value", (int64_t)figures[i].value);
        document_put_number(item, "timestamp", clock_wall_ms());
    }
    document_put_text(description, text_member, buffer_text(&text));
    buffer_free(&text);
}

static void put_counters(Execution *execution, json_object *description,
                         const QueryCounters *counters)
{
    const Figure work[] = {
        {"records-in", counters->records_in},
        {"records-out", counters->records_out},
    };
    const Figure faults[] = {
        {"bad-records", counters->bad_records},
        {"expression-errors", counters->expression_errors},
        {"late-rows", counters->late_rows},
    };
    put_figures(execution, description, "statistics", "clusterStatistics", work, COUNT_OF(work));
    put_figures(execution, description, "errorStats", "clusterErrorStats", faults,
                COUNT_OF(faults));
}

static void put_offsets(Execution *execution, json_object *summary, const QueryStatus *status)
{
    size_t count;
    const PartitionProgress *progress = description_progress(execution, status, &count);
    json_object *topics = document_put_array(summary, "topicSummaries");
    json_object *offsets = NULL;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(progress[i].topic, progress[i - 1].topic) != 0) {
            json_object *topic = document_append_object(topics);
            document_put_text(topic, "kafkaTopic", progress[i].topic);
            offsets = document_put_array(topic, "offsets");
        }
        json_object *partition = document_append_object(offsets);
        document_put_number(partition, "partition", progress[i].partition);
        document_put_number(partition, "logStartOffset", progress[i].start_offset);
        document_put_number(partition, "logEndOffset", progress[i].end_offset);
        document_put_number(partition, "consumerOffset", progress[i].committed_offset);
    }
}

/* Under EXTENDED, how the queries that write or keep the source are getting on. */
static void put_activity(Execution *execution, json_object *description, const Entry *entry)
{
    document_put_text(description, "statistics", "");
    document_put_text(description, "errorStats", "");
    document_put_array(description, "clusterStatistics");
    document_put_array(description, "clusterErrorStats");
    json_object *summaries = document_put_array(description, "queryOffsetSummaries");
    const EntryList *queries = &execution->snapshot->queries;
    QueryCounters total = {0};
    for (size_t i = 0; execution->statement->extended && i < queries->count; i++) {
        const Entry *query = queries->items[i];
        if (query != entry && !entry_writes(query, entry->source->name))
            continue;
        QueryStatus status = description_query_status(execution, query);
        query_counters_add(&total, &status.counters);
        json_object *summary = document_append_object(summaries);
        document_put_text(summary, "groupId", description_group_id(execution, query));
        put_offsets(execution, summary, &status);
    }
    if (json_object_array_length(summaries) > 0)
        put_counters(execution, description, &total);
}

static void describe(Execution *execution, json_object *description, const Entry *entry)
{
    const Source *source = entry->source;
    put_summary(description, source);
    if (source->description != NULL)
        document_put_text(description, "description", source->description);
    description_put_window(description, source->window_kind);
    description_put_source_fields(description, source);
    int time_column = source->timestamp_column;
    document_put_text(description, "timestamp",
                      time_column >= 0 ? source->schema.columns[time_column].name : "");
    document_put_text(description, "statement", entry->command.statement);
    document_put_flag(description, "extended", execution->statement->extended);
    put_topic_shape(execution, description, source);
    put_queries(execution, description, entry);
    put_activity(execution, description, entry);
}

Status run_describe_source(Execution *execution, Error *err)
{
    Entry *entry;
    TRY(execution_find_source(execution, &entry, err));
    if (execution->rehearsal != NULL)
        return STATUS_OK;
    json_object *entity = execution_answer(execution, "sourceDescription");
    describe(execution, document_put_object(entity, "sourceDescription"), entry);
    return STATUS_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(Entry *const *)a)->source->name, (*(Entry *const *)b)->source->name);
}

/* The streams or the tables, as the statement asks, by name. */
static EntryList chosen_sources(Execution *execution)
{
    bool wants_tables = execution->statement->source_kind == AST_TABLE;
    EntryList chosen = {0};
    for (size_t i = 0; i < execution->snapshot->sources.count; i++) {
        Entry *entry = execution->snapshot->sources.items[i];
        if ((entry->source->kind == SOURCE_TABLE) == wants_tables)
            VECTOR_PUSH_IN(&execution->arena, &chosen, entry);
    }
    if (chosen.count > 1)
        qsort((void *)chosen.items, chosen.count, sizeof *chosen.items, compare_names);
    return chosen;
}

Status run_describe_sources(Execution *execution, Error *err)
{
    (void)err;
    json_object *entity = execution_answer(execution, "source_descriptions");
    json_object *list = document_put_array(entity, "sourceDescriptions");
    EntryList sources = chosen_sources(execution);
    for (size_t i = 0; i < sources.count; i++)
        describe(execution, document_append_object(list), sources.items[i]);
    return STATUS_OK;
}

Status run_show_sources(Execution *execution, Error *err)
{
    if (execution->statement->extended)
        return run_describe_sources(execution, err);
    const char *plural = execution->statement->source_kind == AST_TABLE ? "tables" : "streams";
    json_object *list = document_put_array(execution_answer(execution, plural), plural);
    EntryList sources = chosen_sources(execution);
    for (size_t i = 0; i < sources.count; i++) {
        const Source *source = sources.items[i]->source;
        json_object *summary = document_append_object(list);
        put_summary(summary, source);
        document_put_flag(summary, "isWindowed", source->window_kind != WINDOW_NONE);
    }
    return STATUS_OK;
}
