/* patterns.h: fits arguments to the type patterns of a function's row (see planner/function.h). */
#pragma once

#include "base/type.h"

/* What one overload's patterns have matched so far. Start with only `arena` set. */
typedef struct PatternMatch {
    Arena *arena;
    const Type *letters['Z' - 'A' + 1];
    const Type *decimal;
    int cost; /* How far numbers had to widen. */
} PatternMatch;

bool pattern_accepts(PatternMatch *match, const char *pattern, const Type *type);

/* The type that the pattern now stands for, or NULL if it has a part that only NULLs have matched.
 * ANY stands for that part of `given`, which may be NULL if the pattern has no ANY. */
const Type *pattern_type(const PatternMatch *match, const char *pattern, const Type *given);

/* How many parameters a lambda's pattern has; 0 for any other pattern. */
size_t pattern_lambda_arity(const char *pattern);

/* As pattern_type, for one of those parameters. */
const Type *pattern_lambda_parameter(const PatternMatch *match, const char *pattern, size_t index);

/* The pattern after the arrow. */
const char *pattern_lambda_result(const char *pattern);
