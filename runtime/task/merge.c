#include "runtime/task/merge.h"

/* Returns whether any step's time has moved on. */
static bool limit_stream_time(Merge *merge)
{
    int64_t limit_ms = STREAM_TIME_UNLIMITED;
    for (size_t i = 0; i < merge->input_count; i++) {
        int64_t active_ms = input_senders(&merge->inputs[i]).active_ms;
        if (active_ms < limit_ms)
            limit_ms = active_ms;
    }
    return step_clocks_set_limit(&merge->context->time, limit_ms);
}

static Status follow_marks(Merge *merge, Error *err)
{
    OperatorContext *context = merge->context;
    if (!limit_stream_time(merge))
        return STATUS_OK;
    Status status = operators_advance(context, err);
    arena_reset(&context->scratch);
    return status;
}

/* Loads until the input has a head, is starved, or has used up the steps. */
static Status load(Merge *merge, Input *input, size_t most_steps, size_t *steps, Error *err)
{
    while (!input->has_head && !input->starved && *steps < most_steps) {
        TRY(input_load(input, merge->guard->judge, err));
        *steps += !input->has_head && !input->starved;
        if (input->layout->has_marks)
            TRY(follow_marks(merge, err));
    }
    return STATUS_OK;
}

/* At equal timestamps a table goes first, so that a stream's row sees the update of its moment. */
static bool goes_before(const Input *a, const Input *b)
{
    if (a->head_order_ms != b->head_order_ms)
        return a->head_order_ms < b->head_order_ms;
    return a->layout->node->is_table && !b->layout->node->is_table;
}

/* NULL if there is no head, or if a row that belongs before it may yet arrive. */
static Input *choose(const Merge *merge)
{
    if (merge->input_count == 1)
        return merge->inputs->has_head ? merge->inputs : NULL;
    Input *earliest = NULL;
    int64_t awaited_ms = STREAM_TIME_UNLIMITED;
    for (size_t i = 0; i < merge->input_count; i++) {
        Input *input = &merge->inputs[i];
        if (input->has_head) {
            if (earliest == NULL || goes_before(input, earliest))
                earliest = input;
            continue;
        }
        int64_t behind_ms =
            input_drained(input) ? input_senders(input).behind_ms : STREAM_TIME_NONE;
        if (behind_ms < awaited_ms)
            awaited_ms = behind_ms;
    }
    return earliest != NULL && earliest->head_order_ms <= awaited_ms ? earliest : NULL;
}

__attribute__((noinline)) static Status push_guarded(Merge *merge, Input *input, Verdict *verdict,
                                                     Error *err)
{
    Judge *judge = merge->guard->judge;
    merge->context->record =
        input->codec != NULL ? &input->fetch.records[input->fetch_index] : NULL;
    bool will_retry = input->retries < judge->options->errors.retry_attempts;
    /* Left to the sink, this fault could fall on a stored row that the record only sets free. */
    if (record_headers_parse(input_headers(input), err) != STATUS_OK) {
        fault_raise(merge->context, FAULT_DESERIALIZATION, input->layout->node, err);
    } else if (guard_push(merge->guard, input->first_operator, &input->head, will_retry, err) ==
               STATUS_OK) {
        input->retries = 0;
        return STATUS_OK;
    }
    if (!merge->context->faulted)
        return STATUS_ERROR;
    *verdict = judge_input(judge, input_suspect(input), &input->retries);
    return STATUS_OK;
}

/* The input still has its head afterwards if the task has gone on hold. */
static Status push_head(Merge *merge, Input *input, Error *err)
{
    OperatorContext *context = merge->context;
    input_take_head(input);
    if (input->layout->has_marks)
        TRY(follow_marks(merge, err));
    context->origin = &input->head_entry.origin;
    context->headers = input_headers(input);
    Verdict verdict = VERDICT_GO_ON;
    Status status = merge->guard->is_up ? push_guarded(merge, input, &verdict, err)
                                        : operator_push(input->first_operator, &input->head, err);
    context->origin = NULL;
    context->headers = NULL;
    arena_reset(&context->scratch);
    if (status != STATUS_OK || verdict == VERDICT_HELD)
        return status;
    context->counters.records_in += input->codec != NULL;
    input_finish_head(input);
    return STATUS_OK;
}

bool merge_turn_is_full(const Merge *merge)
{
    return merge->guard->outbox->tally.waiting_bytes >= OUTBOX_FULL_BYTES ||
           merge->context->receiver_is_full ||
           (merge->state != NULL && state_turn_is_full(merge->state));
}

Status merge_run(Merge *merge, size_t most_steps, size_t *steps, Error *err)
{
    for (size_t i = 0; i < merge->input_count; i++)
        merge->inputs[i].starved = false;
    limit_stream_time(merge);

    for (*steps = 0; *steps < most_steps && !merge_turn_is_full(merge); ++*steps) {
        for (size_t i = 0; i < merge->input_count; i++)
            TRY(load(merge, &merge->inputs[i], most_steps, steps, err));
        Input *input = *steps < most_steps ? choose(merge) : NULL;
        if (input == NULL)
            break;
        TRY(push_head(merge, input, err));
        if (input->has_head)
            break;
    }
    return STATUS_OK;
}

bool merge_drained(const Merge *merge)
{
    for (size_t i = 0; i < merge->input_count; i++) {
        if (!input_drained(&merge->inputs[i]))
            return false;
    }
    return true;
}

bool merge_behind(const Merge *merge)
{
    for (size_t i = 0; i < merge->input_count; i++) {
        if (input_senders(&merge->inputs[i]).behind_ms != STREAM_TIME_UNLIMITED)
            return true;
    }
    return !merge_drained(merge);
}

bool merge_finished(const Merge *merge)
{
    for (size_t i = 0; i < merge->input_count; i++) {
        const Input *input = &merge->inputs[i];
        if (!input_finished(input) && !(senders_finished(&input->senders) && input_drained(input)))
            return false;
    }
    return true;
}
