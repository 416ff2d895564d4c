#include "server/statements/recount.h"

static void add_if_different(Execution *execution, const Source *planned, int32_t partitions,
                             Recounted *recounted)
{
    const Source *declared = snapshot_find_source(execution->snapshot, planned->name);
    if (declared == NULL || declared->is_global || declared->partitions == partitions)
        return;
    Source *copy = source_copy(&execution->arena, declared);
    copy->partitions = partitions;
    VECTOR_PUSH_IN(&execution->arena, recounted, copy);
}

/* `plan` is a first try. */
static Status recount_sources(Execution *execution, const Plan *plan, Recounted *recounted,
                              Error *err)
{
    *recounted = (Recounted){0};
    for (size_t i = 0; i < plan->source_count; i++) {
        if (source_has_topic_set(plan->sources[i]))
            continue;
        TopicShape shape;
        TRY(execution_describe_topic(execution, plan->sources[i]->topic, &shape, err));
        if (shape.partitions > 0)
            add_if_different(execution, plan->sources[i], shape.partitions, recounted);
    }
    return STATUS_OK;
}

Recounted recount_as_before(Execution *execution, const Plan *former)
{
    Recounted recounted = {0};
    for (size_t i = 0; i < former->source_count; i++)
        add_if_different(execution, former->sources[i], former->sources[i]->partitions, &recounted);
    return recounted;
}

/* Of two sources with one name, a planner takes the first. */
void recount_lend(Recounted recounted, Arena *arena, Planner *planner)
{
    const Source **sources =
        ARENA_ARRAY(arena, const Source *, recounted.count + planner->source_count);
    for (size_t i = 0; i < recounted.count; i++)
        sources[i] = recounted.items[i];
    for (size_t i = 0; i < planner->source_count; i++)
        sources[recounted.count + i] = planner->sources[i];
    planner->sources = sources;
    planner->source_count += recounted.count;
}

void recount_note(Recounted recounted, Arena *arena, Command *command)
{
    const char **statements = ARENA_ARRAY(arena, const char *, recounted.count);
    for (size_t i = 0; i < recounted.count; i++)
        statements[i] = source_sql(recounted.items[i], arena);
    command->former_sources = statements;
    command->former_source_count = recounted.count;
}

static Status plan_query(Execution *execution, const AstStatement *statement,
                         const Planner *planner, Command *command, const Plan **plan, Error *err)
{
    Arena *arena = &execution->arena;
    if (statement->kind == AST_INSERT_SELECT)
        return plan_insert_select(planner, statement, arena, plan, &command->sql, &command->name,
                                  err);
    return plan_create_as_select(planner, statement, arena, plan, &command->sql, err);
}

Status recount_plan_query(Execution *execution, const AstStatement *statement, Command *command,
                          const Plan **plan, Error *err)
{
    Planner planner = execution_planner(execution);
    TRY(plan_query(execution, statement, &planner, command, plan, err));
    Recounted recounted;
    TRY(recount_sources(execution, *plan, &recounted, err));
    recount_lend(recounted, &execution->arena, &planner);
    recount_note(recounted, &execution->arena, command);
    if (recounted.count > 0)
        TRY(plan_query(execution, statement, &planner, command, plan, err));
    command->functions = command_functions_used(planner.functions);
    return STATUS_OK;
}
