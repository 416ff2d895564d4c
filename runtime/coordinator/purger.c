#include "runtime/coordinator/purger.h"

#include "base/clock.h"

enum {
    PURGE_INTERVAL_MS = 30000
};

static Status purge(void *context, Error *err)
{
    const Purger *purger = context;
    return log_purge(purger->log, purger->positions.items, purger->positions.count, err);
}

void purger_init(Purger *purger, const Runtime *runtime, const char *query_id)
{
    *purger = (Purger){
        .log = runtime->log,
        .query_id = query_id,
        .chore = {.name = "weir-purge",
                  .work = purge,
                  .context = purger,
                  .runs_inline = runtime->single_threaded},
        .last_purge_ms = clock_monotonic_ms(),
    };
}

/* What is not purged now is purged next time, so a failure only costs disk space. */
static void finish(Purger *purger)
{
    Error err;
    if (chore_finish(&purger->chore, &err) != STATUS_OK)
        LOG_WARNING("query %s cannot purge its repartition topics: %s", purger->query_id,
                    err.message);
}

void purger_destroy(Purger *purger)
{
    finish(purger);
    VECTOR_FREE(&purger->positions);
}

static void add_positions(Purger *purger, const Task *task)
{
    for (size_t i = 0; i < task->merge.input_count; i++) {
        const Input *input = &task->merge.inputs[i];
        int64_t offset = task->sealed_inputs[i].offset;
        if (input->layout->node->kind == PLAN_REPARTITION && offset > 0)
            VECTOR_PUSH(&purger->positions,
                        (LogPosition){input->layout->topic, input->partition, offset, NULL});
    }
}

void purger_follow_commit(Purger *purger, const Assignment *assignment)
{
    if (chore_is_done(&purger->chore))
        finish(purger);
    int64_t now_ms = clock_monotonic_ms();
    if (purger->chore.started || now_ms < purger->last_purge_ms + PURGE_INTERVAL_MS)
        return;
    purger->last_purge_ms = now_ms;
    purger->positions.count = 0;
    for (size_t i = 0; i < assignment->tasks.count; i++)
        add_positions(purger, assignment->tasks.items[i]);
    if (purger->positions.count > 0)
        chore_start(&purger->chore);
}
