/* error_policy.h: what a query does about a record that it cannot handle. docs/errors.md has the
 * rules. */
#pragma once

#include <stdint.h>

typedef enum FaultKind {
    FAULT_DESERIALIZATION, /* A source's record does not decode. */
    FAULT_PROCESSING,      /* An expression fails on a row. */
    FAULT_PRODUCTION,      /* A result cannot be encoded, or is too large for its topic. */
    FAULT_KIND_COUNT,
} FaultKind;

typedef enum ErrorPolicy {
    POLICY_DEAD_LETTER, /* In a query that has no dead-letter topic, the same as POLICY_SKIP. */
    POLICY_SKIP,
    POLICY_FAIL,
    POLICY_NULL, /* For FAULT_PROCESSING only: the expression is NULL. */
} ErrorPolicy;

typedef struct ErrorPolicies {
    ErrorPolicy on[FAULT_KIND_COUNT];
    const char *dead_letter_topic; /* NULL for the query's own. */
    int64_t retry_attempts;        /* Further tries before a policy applies. */
    int64_t retry_backoff_ms;
} ErrorPolicies;
