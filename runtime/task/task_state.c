#include "runtime/task/task_state.h"

#include <inttypes.h>

#include "base/logging.h"

Status task_state_open(const TaskStateOptions *options, const Stage *stage, int32_t partition,
                       TaskState *opened, Error *err)
{
    const QueryOptions *query = options->query;
    char *directory =
        memory_format("%s/%s-%" PRId32, options->directory, stage->stores.items[0].name, partition);
    StateOptions state_options = {
        .directory = directory,
        .incarnation = query->incarnation,
        .partition = partition,
        .stores = stage->stores.items,
        .store_count = stage->stores.count,
        .throwaway = query->plan->purpose != PLAN_PERSISTENT || options->runtime->single_threaded,
        .in_memory = plan_keeps_state_in_memory(query->plan),
        .verify = options->verify,
        .budget = &options->runtime->state_budget,
    };
    State *state;
    Status status = state_open(&state_options, &state, err);
    free(directory);
    TRY(status);
    *opened = (TaskState){stage, partition, state, state_caught_up_ms(state), false};
    return STATUS_OK;
}

void task_state_put_away(TaskState *kept, const char *query_id)
{
    Error err;
    if (state_needs_checkpoint(kept->state) &&
        state_checkpoint(kept->state, kept->caught_up_ms, &err) != STATUS_OK)
        LOG_WARNING("query %s will replay more of its changelog next time: %s", query_id,
                    err.message);
    state_close(kept->state);
    kept->state = NULL;
}

bool shelf_take(Shelf *shelf, const Stage *stage, int32_t partition, TaskState *taken)
{
    for (size_t i = 0; i < shelf->count; i++) {
        if (shelf->items[i].stage != stage || shelf->items[i].partition != partition)
            continue;
        *taken = shelf->items[i];
        shelf->items[i] = shelf->items[--shelf->count];
        return true;
    }
    return false;
}

void shelf_clear(Shelf *shelf, const char *query_id)
{
    for (size_t i = 0; i < shelf->count; i++)
        task_state_put_away(&shelf->items[i], query_id);
    VECTOR_FREE(shelf);
}
