#include "runtime/operators/fault.h"

#include <stdio.h>

#include "runtime/operators/operator.h"
#include "runtime/size_limits.h"

enum {
    LONGEST_EXPRESSION_BYTES = 300
};

Status fault_raise(OperatorContext *context, FaultKind kind, const PlanNode *step, const Error *err)
{
    if (!context->faulted)
        context->fault = (Fault){.kind = kind, .step = step, .cause = *err};
    context->faulted = true;
    return STATUS_ERROR;
}

Status fault_await_coordinator(OperatorContext *context, const PlanNode *step, const Error *err)
{
    if (context->faulted)
        return STATUS_ERROR;
    fault_raise(context, FAULT_PRODUCTION, step, err);
    context->fault.awaits_coordinator = true;
    return STATUS_ERROR;
}

Status fault_too_large(OperatorContext *context, const PlanNode *step, const char *topic,
                       LogSizeLimit limit, size_t size, Error *err)
{
    size_limit_refuse(topic, limit, size, err);
    if (context->faulted)
        return STATUS_ERROR;
    fault_raise(context, FAULT_PRODUCTION, step, err);
    context->fault.too_large = true;
    return STATUS_ERROR;
}

Status fault_check(const OperatorContext *context, Error *err)
{
    if (!context->faulted)
        return STATUS_OK;
    *err = context->fault.cause;
    return STATUS_ERROR;
}

ErrorText fault_place(const Fault *fault)
{
    const char *sql = fault->expression != NULL ? fault->expression : "";
    size_t length = strnlen(sql, LONGEST_EXPRESSION_BYTES);
    while (((uint8_t)sql[length] & 0xC0) == 0x80) /* Inside a character. */
        length--;
    ErrorText place;
    snprintf(place.text, sizeof place.text, "%s%s%.*s%s", fault->step->id, length > 0 ? ": " : "",
             (int)length, sql, sql[length] != '\0' ? "..." : "");
    return place;
}
