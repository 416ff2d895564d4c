#include "server/summary_result.h"

#include "runtime/summary/summary.h"

typedef struct Summing {
    Result *scan;
    bool has_scanned;
    Summary *summary;
    RowReceiver receiver;
} Summing;

static Status take_rows(Summing *summing, bool *has_more, Error *err)
{
    ResultChunk chunk;
    ResultState state = result_read(summing->scan, &chunk, err);
    if (state == RESULT_FAILED)
        return STATUS_ERROR;
    for (size_t i = 0; i < chunk.count; i++)
        TRY(summary_add(summing->summary, chunk.rows[i].columns, err));
    summing->has_scanned = state == RESULT_COMPLETED;
    *has_more = state != RESULT_WAIT;
    return STATUS_OK;
}

static bool fill(Result *result)
{
    Summing *summing = result->source;
    bool has_more = true;
    bool done = false;
    Error err;
    Status status = summing->has_scanned ? STATUS_OK : take_rows(summing, &has_more, &err);
    if (status == STATUS_OK && summing->has_scanned)
        status = summary_next(summing->summary, &summing->receiver, &done, &err);
    if (status != STATUS_OK || done)
        result_end(result, status != STATUS_OK ? &err : NULL);
    return has_more;
}

static void close_summing(Result *result)
{
    const Summing *summing = result->source;
    summary_close(summing->summary);
    result_close(summing->scan);
    result_free(result);
}

static void pass_on_wake(void *context)
{
    Result *result = context;
    monitor_lock(&result->monitor);
    waker_wake(result->waker);
    monitor_unlock(&result->monitor);
}

Status summary_result_open(Runtime *runtime, Result *scan, size_t limit_bytes, Result **opened,
                           Error *err)
{
    static const ResultOps ops = {.fill = fill, .close = close_summing};
    Summary *summary;
    if (summary_open(runtime, scan->summary_plan, limit_bytes, &summary, err) != STATUS_OK) {
        result_close(scan);
        return STATUS_ERROR;
    }
    Result *result = result_new();
    Summing *summing = ARENA_NEW(&result->arena, Summing);
    result->id = scan->id;
    result->reader = scan->reader;
    result->plan = scan->summary_plan;
    result->ops = &ops;
    result->source = summing;
    *summing = (Summing){.scan = scan, .summary = summary, .receiver = result_receiver(result)};
    result_set_waker(scan, (Waker){pass_on_wake, result});
    *opened = result;
    return STATUS_OK;
}
