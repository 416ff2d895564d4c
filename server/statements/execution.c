#include "server/statements/execution.h"

#include "base/clock.h"
#include "runtime/lost_topic.h"
#include "server/cluster/peer_flush.h"
#include "server/document.h"
#include "server/names.h"
#include "server/statements/registration.h"
#include "server/statements/topic_survey.h"

enum {
    /* Longer than a query takes to stop for its upgrade. */
    OTHER_SERVERS_PATIENCE_MS = 10000
};

static Status describe_for_planner(void *execution, const char *topic, TopicShape *shape,
                                   Error *err)
{
    return execution_describe_topic(execution, topic, shape, err);
}

Planner execution_planner(Execution *execution)
{
    Planner planner = snapshot_planner(execution->snapshot, execution->settings, &execution->arena);
    planner.describe_topic = describe_for_planner;
    planner.takes_any_replicas = execution->engine->single_threaded;
    planner.infer_type = registration_infer_type;
    planner.check_sink_schema = registration_check_sink;
    planner.widest_match = topic_survey_widest_match;
    planner.sample_type = topic_survey_sample_type;
    planner.context = execution;
    return planner;
}

Status execution_find_source(Execution *execution, Entry **entry, Error *err)
{
    Planner planner = execution_planner(execution);
    AstName name = execution->statement->name;
    const Source *source;
    TRY(planner_find_source(&planner, name.text, name.span, &source, err));
    *entry = snapshot_source_entry(execution->snapshot, source->name);
    return STATUS_OK;
}

static void rehearse_topic(Rehearsal *rehearsal, const char *name, TopicShape shape)
{
    RehearsedTopic topic = {arena_copy_text(&rehearsal->arena, name), shape};
    VECTOR_PUSH_IN(&rehearsal->arena, &rehearsal->topics, topic);
}

Status execution_describe_topic(Execution *execution, const char *name, TopicShape *shape,
                                Error *err)
{
    Rehearsal *rehearsal = execution->rehearsal;
    for (size_t i = rehearsal != NULL ? rehearsal->topics.count : 0; i-- > 0;) {
        if (strcmp(rehearsal->topics.items[i].name, name) == 0) {
            *shape = rehearsal->topics.items[i].shape;
            return STATUS_OK;
        }
    }
    return execution_look_up_topic(execution, name, shape, err);
}

Status execution_look_up_topic(Execution *execution, const char *name, TopicShape *shape,
                               Error *err)
{
    Rehearsal *rehearsal = execution->rehearsal;
    LogTopic topic;
    *shape = (TopicShape){0};
    if (log_describe_topic(execution->engine->log, name, &topic, err) == STATUS_OK)
        *shape = (TopicShape){topic.partitions, topic.replicas};
    else if (err->kind != ERROR_NOT_FOUND)
        return STATUS_ERROR;
    if (rehearsal != NULL)
        rehearse_topic(rehearsal, name, *shape);
    return STATUS_OK;
}

Status execution_describe_source_topic(Execution *execution, const Source *source,
                                       TopicShape *shape, Error *err)
{
    TopicSet topics = source_topics(source);
    for (size_t i = 0; i < topics.name_count; i++) {
        TRY(execution_describe_topic(execution, topics.names[i], shape, err));
        if (shape->partitions > 0)
            continue;
        error_fill(err, ERROR_STATEMENT, (Span){0}, "the topic '%s' of %s no longer exists",
                   topics.names[i], source->name);
        return error_hint(err, "Create it again with CREATE TOPIC, or drop the %s.",
                          source_kind_name(source->kind));
    }
    if (source_has_topic_set(source))
        *shape = (TopicShape){source->partitions, source->replicas};
    return STATUS_OK;
}

Status execution_create_topic(Execution *execution, const LogTopic *topic,
                              const LogSetting *settings, size_t setting_count, Error *err)
{
    TRY(names_refuse_internal_topic(topic->name, "create", err));
    if (execution->rehearsal != NULL) {
        rehearse_topic(execution->rehearsal, topic->name,
                       (TopicShape){topic->partitions, topic->replicas});
        return STATUS_OK;
    }
    LogTopic created = *topic;
    if (execution->engine->single_threaded)
        created.replicas = 0;
    if (log_create_topic(execution->engine->log, &created, settings, setting_count, err) ==
        STATUS_OK) {
        execution->has_created_topic = true;
        return STATUS_OK;
    }
    execution->outdated = err->kind == ERROR_EXISTS;
    return STATUS_ERROR;
}

Status execution_alter_topic(Execution *execution, const LogTopicChange *change, TopicShape shape,
                             Error *err)
{
    if (execution->rehearsal == NULL)
        return log_alter_topic(execution->engine->log, change, err);
    if (change->partitions > 0)
        shape.partitions = change->partitions;
    rehearse_topic(execution->rehearsal, change->topic, shape);
    return STATUS_OK;
}

static void await_readers(Execution *execution, const char *topic)
{
    const EntryList *queries = &execution->snapshot->queries;
    PeerFlush others;
    peer_flush_init(&others, execution->engine, execution->snapshot, execution->settings);
    for (size_t i = 0; i < queries->count; i++) {
        RunningQuery *running = plan_reads_topic(queries->items[i]->plan, topic)
                                    ? queries_find(execution->engine->queries, queries->items[i])
                                    : NULL;
        if (running == NULL)
            continue;
        Error err;
        if (lost_topic_await(running_query_handle(running), topic, execution->deadline_ms, &err) !=
                STATUS_OK ||
            peer_flush_lost_topic(&others, entry_query_id(queries->items[i]), topic,
                                  execution->deadline_ms, &err) != STATUS_OK) {
            error_fill_context(&err, "FLUSH before you create '%s' again", topic);
            execution_warn(execution, err.message);
        }
        running_query_release(running);
    }
}

Status execution_delete_topic(Execution *execution, const char *name, Error *err)
{
    if (execution->rehearsal != NULL) {
        rehearse_topic(execution->rehearsal, name, (TopicShape){0});
        return STATUS_OK;
    }
    if (log_delete_topic(execution->engine->log, name, err) != STATUS_OK &&
        err->kind != ERROR_NOT_FOUND)
        return STATUS_ERROR;
    await_readers(execution, name);
    return STATUS_OK;
}

/* Or a record that is written after a PAUSE or an upgrade could still meet the old query. */
static void await_other_servers(Execution *execution, int64_t offset)
{
    PeerFlush others;
    peer_flush_init(&others, execution->engine, execution->snapshot, execution->settings);
    others.sequence_number = offset;
    Error err;
    if (peer_flush_command(&others, clock_monotonic_ms() + OTHER_SERVERS_PATIENCE_MS, &err) ==
        STATUS_OK)
        return;
    error_fill_context(&err, "the statement stands, but may not apply on every server yet");
    execution_warn(execution, err.message);
}

Status execution_submit(Execution *execution, Command *command, int64_t *offset, Error *err)
{
    command->id = names_random_id();
    command->validated_against = execution->snapshot->accepted_offset;
    *offset = command->validated_against + 1;
    TRY(registration_complete_command(execution, command, err));
    if (execution->rehearsal != NULL)
        return snapshot_apply(&execution->rehearsal->snapshot, command, *offset, err);

    /* A command that cannot be applied would halt every server, so it is tried here first. */
    Snapshot *trial = snapshot_retain(execution->snapshot);
    Status status = snapshot_apply(&trial, command, *offset, err);
    snapshot_release(trial);
    TRY(status);

    TRY(command_log_submit(execution->engine->commands, command, execution->deadline_ms, offset,
                           err));
    if (*offset != COMMAND_OUTDATED) {
        await_other_servers(execution, *offset);
        return STATUS_OK;
    }
    execution->outdated = true;
    error_fill(err, ERROR_UNAVAILABLE, (Span){0},
               "other statements kept changing the catalog, and this one had no effect");
    return error_hint(err, "Send it again.");
}

json_object *execution_answer(Execution *execution, const char *type)
{
    execution->entity = document_object();
    document_put_text(execution->entity, "@type", type);
    document_put_text(execution->entity, "statementText", execution->statement->text);
    document_put_array(execution->entity, "warnings");
    for (size_t i = 0; i < execution->early_warnings.count; i++)
        execution_warn(execution, execution->early_warnings.items[i]);
    return execution->entity;
}

void execution_answer_status(Execution *execution, const CommandStatus *status)
{
    json_object *entity = execution_answer(execution, "currentStatus");
    document_put_text(entity, "commandId", status->command_id);
    json_object *outcome = document_put_object(entity, "commandStatus");
    document_put_text(outcome, "status", "SUCCESS");
    document_put_text(outcome, "message", status->message);
    document_put_text(outcome, "queryId", status->query_id);
    document_put_number(entity, "commandSequenceNumber", status->sequence_number);
}

Status execution_submit_and_answer(Execution *execution, Command *command, CommandStatus status,
                                   Error *err)
{
    TRY(execution_submit(execution, command, &status.sequence_number, err));
    execution_answer_status(execution, &status);
    return STATUS_OK;
}

void execution_answer_warning(Execution *execution, const char *message)
{
    document_put_text(execution_answer(execution, "warning_entity"), "message", message);
}

void execution_warn(Execution *execution, const char *message)
{
    if (execution->entity == NULL) {
        Arena *arena = &execution->arena;
        VECTOR_PUSH_IN(arena, &execution->early_warnings, arena_copy_text(arena, message));
        return;
    }
    json_object *warnings = json_object_object_get(execution->entity, "warnings");
    document_put_text(document_append_object(warnings), "message", message);
}
