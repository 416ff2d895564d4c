#include "runtime/task/verdict.h"

#include <inttypes.h>

#include "base/clock.h"

enum {
    COORDINATOR_WAIT_MS = 10
};

static void describe_stored_row(const PlanNode *node, Error *text)
{
    if (node->kind == PLAN_PROCESSOR)
        error_fill(text, ERROR_RECORD, (Span){0}, "a timer of step %s", node->id);
    else if (node->state_ttl_ms > 0)
        error_fill(text, ERROR_RECORD, (Span){0}, "the expiry of a row of step %s", node->id);
    else
        error_fill(text, ERROR_RECORD, (Span){0}, "a row that step %s emitted as its window closed",
                   node->id);
}

/* The source record if that is known, since it is what a user can look up. */
static ErrorText describe_suspect(const Judge *judge, const Suspect *suspect)
{
    const Plan *plan = judge->options->plan;
    const Origin *origin = suspect_origin(suspect, plan);
    Error text;
    if (suspect->record == NULL && suspect->origin == NULL)
        describe_stored_row(suspect->node, &text);
    else
        error_fill(&text, ERROR_RECORD, (Span){0},
                   "the record at topic %s, partition %d, offset %" PRId64,
                   origin != NULL ? plan->sources[origin->source]->topic : suspect->topic,
                   origin != NULL ? origin->partition : suspect->partition,
                   origin != NULL ? origin->offset : suspect->offset);
    return error_text(&text);
}

static Error describe_fault(const Judge *judge, const Suspect *suspect)
{
    static const char *const verbs[FAULT_KIND_COUNT] = {
        [FAULT_DESERIALIZATION] = "decode",
        [FAULT_PROCESSING] = "process",
        [FAULT_PRODUCTION] = "write the result of",
    };
    const Fault *fault = &judge->context->fault;
    Error described = fault->cause;
    if (fault->kind == FAULT_PROCESSING)
        error_fill_context(&described, "step %s", fault_place(fault).text);
    error_fill_context(&described, "cannot %s %s", verbs[fault->kind],
                       describe_suspect(judge, suspect).text);
    return described;
}

static ProcessingType processing_type(const Fault *fault)
{
    if (fault->kind == FAULT_DESERIALIZATION)
        return PROCESSING_DESERIALIZATION_ERROR;
    if (fault->kind == FAULT_PROCESSING)
        return PROCESSING_RECORD_ERROR;
    return fault->too_large ? PROCESSING_PRODUCTION_ERROR : PROCESSING_SERIALIZATION_ERROR;
}

static void write_to_processing_log(Judge *judge, const Suspect *suspect)
{
    OperatorContext *context = judge->context;
    if (!processing_log_admit(context->processing_log, &context->processing_rate))
        return;
    const Fault *fault = &context->fault;
    const Source *sink = judge->options->plan->sink;
    Error described = describe_fault(judge, suspect);
    ProcessingMessage message = {
        .type = processing_type(fault),
        .query_id = context->query_id,
        .step = fault->step->id,
        .text = described.message,
        .cause = &fault->cause,
        .topic = fault->kind == FAULT_PRODUCTION && sink != NULL ? sink->topic : suspect->topic,
        .record = suspect->record,
        .schema =
            suspect->row != NULL ? row_schema(suspect->node, suspect->row) : suspect->node->schema,
        .columns = suspect->row != NULL ? suspect->row->columns : NULL,
    };
    processing_log_report(context->processing_log, &message);
}

static Status pass_over(Judge *judge, const Suspect *suspect, ErrorPolicy policy, Error *err)
{
    OperatorContext *context = judge->context;
    const char *destination = policy == POLICY_DEAD_LETTER ? judge->letters.batch.topic : NULL;
    if (destination != NULL &&
        dead_letters_add(&judge->letters, suspect, &context->fault, err) != STATUS_OK)
        return error_wrap(err, "cannot write the dead letter for %s",
                          describe_suspect(judge, suspect).text);
    context->counters.bad_records++;
    write_to_processing_log(judge, suspect);
    if (logging_throttle_admit(&context->throttle))
        LOG_WARNING("query %s %s; %s%s", context->query_id, describe_fault(judge, suspect).message,
                    destination != NULL ? "it goes to topic " : "it is skipped",
                    destination != NULL ? destination : "");
    return STATUS_OK;
}

static Status refuse(Judge *judge, const Suspect *suspect, Error *err)
{
    static const char *const properties[FAULT_KIND_COUNT] = {
        [FAULT_DESERIALIZATION] = "ON_DESERIALIZATION_ERROR",
        [FAULT_PROCESSING] = "ON_PROCESSING_ERROR",
        [FAULT_PRODUCTION] = "ON_PRODUCTION_ERROR",
    };
    const Fault *fault = &judge->context->fault;
    write_to_processing_log(judge, suspect);
    *err = describe_fault(judge, suspect);
    return error_hint(err, "%s%sTo set such records aside instead, make %s 'dead_letter'.",
                      fault->cause.hint, fault->cause.hint[0] != '\0' ? " " : "",
                      properties[fault->kind]);
}

/* Holds the task if the fault is not the record's, or may not be. */
static bool waits_for_others(Judge *judge, const Suspect *suspect)
{
    const Fault *fault = &judge->context->fault;
    if (fault->awaits_coordinator) {
        hold_for(judge->hold, COORDINATOR_WAIT_MS);
        return true;
    }
    if (fault->cause.kind == ERROR_UNAVAILABLE) {
        Error described = describe_fault(judge, suspect);
        hold_while_unavailable(judge->hold, &described);
        return true;
    }
    if (!fault->too_large || !judge->can_wait || size_limits_confirm(judge->limits))
        return false;
    hold_for(judge->hold, COORDINATOR_WAIT_MS);
    return true;
}

static Verdict apply(Judge *judge, const Suspect *suspect, ErrorPolicy policy)
{
    Status status = policy == POLICY_FAIL ? refuse(judge, suspect, &judge->obstacle)
                                          : pass_over(judge, suspect, policy, &judge->obstacle);
    if (status == STATUS_OK)
        return VERDICT_GO_ON;
    judge->is_stuck = true;
    hold_for_good(judge->hold);
    return VERDICT_HELD;
}

Verdict judge_input(Judge *judge, Suspect suspect, int64_t *retries)
{
    const ErrorPolicies *policies = &judge->options->errors;
    judge->context->faulted = false;
    if (waits_for_others(judge, &suspect))
        return VERDICT_HELD;
    if (*retries < policies->retry_attempts) {
        ++*retries;
        hold_for(judge->hold, judge->can_wait ? policies->retry_backoff_ms : 0);
        return VERDICT_HELD;
    }
    suspect.earlier_attempts = *retries;
    *retries = 0;
    return apply(judge, &suspect, policies->on[judge->context->fault.kind]);
}

Verdict judge_replayed(Judge *judge, const Suspect *suspect)
{
    judge->context->faulted = false;
    return waits_for_others(judge, suspect) ? VERDICT_HELD
                                            : apply(judge, suspect, POLICY_DEAD_LETTER);
}

Status judge_stored_row(Judge *judge, const Suspect *suspect, Error *err)
{
    OperatorContext *context = judge->context;
    Fault *fault = &context->fault;
    ErrorPolicy policy = judge->options->errors.on[fault->kind];
    /* Under POLICY_NULL it is a fault only because the record in hand has retries left. */
    if (policy == POLICY_FAIL || policy == POLICY_NULL || fault->cause.kind == ERROR_UNAVAILABLE) {
        error_fill_context(&fault->cause, "in %s", describe_suspect(judge, suspect).text);
        *err = fault->cause;
        return STATUS_ERROR;
    }
    /* If its letter cannot be written, the query fails rather than blame the record in hand. */
    context->faulted = false;
    return pass_over(judge, suspect, policy, err);
}

void judge_note_keyless(Judge *judge, const Suspect *suspect)
{
    if (logging_throttle_admit(&judge->context->throttle))
        LOG_WARNING("query %s skips %s: a table's record needs a key, and its key is null",
                    judge->context->query_id, describe_suspect(judge, suspect).text);
}
