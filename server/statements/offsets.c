#include "server/statements/offsets.h"

#include "base/clock.h"
#include "planner/properties.h"
#include "planner/refusal.h"
#include "server/cluster/peer_queries.h"
#include "server/query_inputs.h"
#include "server/statements/topic_survey.h"
#include "storage/log/session.h"

typedef VECTOR(LogPosition) Positions;

static Status read_bounds(Execution *execution, const Properties *properties, BoundPair *pair,
                          Error *err)
{
    const Property *start = &properties->of[PROPERTY_START_OFFSET];
    const Property *end = &properties->of[PROPERTY_END_OFFSET];
    *pair = (BoundPair){.start = {.span = start->span}, .end = {.span = end->span}};
    TRY(bound_pair_read(start->text, end->text, &execution->arena, pair, err));
    for (int i = 0; i < 2; i++) {
        const OffsetBound *bound = i == 0 ? &pair->start : &pair->end;
        if (bound->kind == BOUND_TIMESTAMP && bound->timestamp_ms > clock_wall_ms())
            execution_warn(execution,
                           arena_format(&execution->arena,
                                        "%s is in the future. It is settled now, by the records "
                                        "that are there, and does not wait for that time.",
                                        i == 0 ? start->name : end->name));
    }
    return STATUS_OK;
}

static bool is_unfinished_batch(Execution *execution, const Entry *query)
{
    for (size_t i = 0; i < query->plan->source_count; i++) {
        const Source *source = query->plan->sources[i];
        if (!source->is_global && !bounds_end_source(&query->command.bounds, source))
            return false;
    }
    return !peer_queries_have_finished(execution->engine, execution->settings, query);
}

/* In a script, the second of two batches would otherwise read too little, and say nothing. */
static void warn_of_early_end(Execution *execution, const OffsetBound *end, const Bounds *settled)
{
    if (end->kind != BOUND_LATEST && end->kind != BOUND_TIMESTAMP)
        return;
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        const Entry *query = queries->items[i];
        const Source *sink = query->plan->sink;
        if (sink != NULL && bounds_end_topic(settled, sink->topic) &&
            is_unfinished_batch(execution, query))
            execution_warn(execution,
                           arena_format(&execution->arena,
                                        "END_OFFSET is settled now, and query %s has yet to finish "
                                        "writing '%s'. To read all of its rows, FLUSH first.",
                                        entry_query_id(query), sink->topic));
    }
}

static Status settle_topic(const BoundPair *pair, const TopicExtent *extent, Arena *arena,
                           Positions *all_starts, Positions *all_ends, Error *err)
{
    LogPosition *starts;
    LogPosition *ends;
    TRY(offset_bound_starts(&pair->start, extent, arena, &starts, err));
    TRY(offset_bound_ends(&pair->end, extent, arena, &ends, err));
    for (size_t i = 0; i < extent->count; i++) {
        if (pair->end.kind != BOUND_NONE && ends[i].offset < starts[i].offset)
            return bound_pair_refuse_order(pair, starts[i], ends[i].offset, err);
        if (starts[i].offset != LOG_NO_OFFSET)
            VECTOR_PUSH_IN(arena, all_starts, starts[i]);
        VECTOR_PUSH_IN(arena, all_ends, ends[i]);
    }
    return STATUS_OK;
}

/* Those that the statement is about to create come last. */
static Status find_topics(Execution *execution, const Source *source, FoundTopics *topics,
                          size_t *existing_count, Error *err)
{
    TRY(topic_survey_find(execution, source, topics, err));
    *existing_count = topics->count;
    TopicSet set = source_topics(source);
    for (size_t i = 0; i < set.name_count; i++) {
        bool exists = false;
        for (size_t j = 0; j < *existing_count; j++)
            exists |= strcmp(topics->items[j].name, set.names[i]) == 0;
        if (!exists)
            VECTOR_PUSH_IN(&execution->arena, topics,
                           (LogTopic){.name = set.names[i], .partitions = source->partitions});
    }
    return STATUS_OK;
}

static Status settle_source(Execution *execution, const BoundPair *pair, Source *source, Error *err)
{
    Arena *arena = &execution->arena;
    FoundTopics topics;
    size_t existing_count;
    TRY(find_topics(execution, source, &topics, &existing_count, err));
    TRY(bound_pair_check_partitions(pair, &topics, err));
    Positions starts = {0};
    Positions ends = {0};
    for (size_t i = 0; execution->rehearsal == NULL && i < topics.count; i++) {
        const LogTopic *topic = &topics.items[i];
        TopicExtent extent = topic_extent_of_new(topic->name, topic->partitions, arena);
        if (i < existing_count)
            TRY(topic_extent_find(execution->engine->log, topic->name, arena, &extent, err));
        TRY(settle_topic(pair, &extent, arena, &starts, &ends, err));
    }
    if (pair->start.kind != BOUND_NONE)
        source->start_offset =
            starts.count > 0 ? offset_bound_print((PositionList){starts.items, starts.count}, arena)
                             : "earliest";
    Bounds settled = {.ends = {ends.items, ends.count}};
    if (pair->end.kind != BOUND_NONE)
        source->end_offset = offset_bound_print(settled.ends, arena);
    warn_of_early_end(execution, &pair->end, &settled);
    return STATUS_OK;
}

static bool is_unchanged(const char *stated, const char *settled)
{
    return stated == NULL ? settled == NULL : settled != NULL && strcmp(stated, settled) == 0;
}

Status offsets_settle_source(Execution *execution, const Source **source, Error *err)
{
    const Source *stated = *source;
    const Source *holder = snapshot_find_source(execution->snapshot, stated->name);
    bool is_restated = holder != NULL && is_unchanged(stated->start_offset, holder->start_offset) &&
                       is_unchanged(stated->end_offset, holder->end_offset);
    if (is_restated || (stated->start_offset == NULL && stated->end_offset == NULL))
        return STATUS_OK;
    Properties properties;
    BoundPair pair;
    TRY(properties_read(execution->statement, &properties, err));
    TRY(read_bounds(execution, &properties, &pair, err));
    Source *settled = source_copy(&execution->arena, stated);
    *source = settled;
    return settle_source(execution, &pair, settled, err);
}

Status offsets_settle_query(Execution *execution, const Plan *plan, Command *command, Error *err)
{
    /* The WITH list of a SOURCE table is that source's, and not its query's. */
    Properties properties = {0};
    BoundPair own;
    if (plan->sink != NULL)
        TRY(properties_read(execution->statement, &properties, err));
    TRY(read_bounds(execution, &properties, &own, err));
    command->tuning = properties.tuning;
    TRY(query_inputs_tune(plan, &command->tuning, err));
    if (execution->rehearsal != NULL)
        return STATUS_OK;
    QueryInputs inputs;
    TRY(query_inputs_resolve(execution->engine->log, plan, &own, execution->settings,
                             &execution->arena, &inputs, err));
    command->starts = inputs.starts.items;
    command->start_count = inputs.starts.count;
    command->bounds = inputs.bounds;
    warn_of_early_end(execution, &own.end, &inputs.bounds);
    return STATUS_OK;
}

Status offsets_check_query(Execution *execution, const AstStatement *statement, const Plan *plan,
                           Error *err)
{
    Properties properties;
    BoundPair own;
    TRY(properties_read(statement, &properties, err));
    TRY(read_bounds(execution, &properties, &own, err));
    return query_inputs_tune(plan, &properties.tuning, err);
}

Status offsets_settle_upgrade(Execution *execution, const Plan *plan, Command *command, Error *err)
{
    Properties properties;
    BoundPair own;
    TRY(properties_read(execution->statement, &properties, err));
    TRY(read_bounds(execution, &properties, &own, err));
    bool would_end = own.end.kind != BOUND_NONE;
    for (size_t i = 0; i < plan->source_count; i++)
        would_end |= plan->sources[i]->end_offset != NULL;
    if (would_end || command->bounds.ending_source_count > 0) {
        error_fill(err, ERROR_STATEMENT, execution->statement->name.span,
                   "cannot change %s in place, because its query %s an END_OFFSET",
                   plan->sink->name, command->bounds.ending_source_count > 0 ? "has" : "would get");
        return error_hint(err, "To run it anew, TERMINATE %s first, or DROP %s.", command->name,
                          plan->sink->name);
    }
    if (own.start.kind != BOUND_NONE)
        execution_warn(execution, "START_OFFSET applies only to a new query, so this one goes on "
                                  "from where it is.");
    command->tuning = properties.tuning;
    return query_inputs_tune(plan, &command->tuning, err);
}
