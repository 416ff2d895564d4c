/* matcher.h: finds the matches of a regular expression in text, one after another, as Java's
 * Matcher does. Each thread keeps the patterns that it has compiled, so use one Matcher at a time.
 *
 * A bad pattern, and a match that takes too much work, fail the evaluation. */
#pragma once

#include "planner/function.h"

typedef struct CompiledPattern CompiledPattern;

typedef struct Matcher {
    CompiledPattern *pattern;
    Bytes text;
    size_t next_offset;
    size_t group_count; /* Without group 0, which is the whole match. */
    EvalContext *context;
    /* Once a search has proved costly: */
    bool is_counting;
    int64_t steps_left;
    size_t counted_offset;
} Matcher;

bool matcher_open(Matcher *matcher, Bytes pattern, Bytes text, EvalContext *context);

/* False if there is no further match. */
bool matcher_find(Matcher *matcher);

/* A slice of the text, or absent if the group took no part in the latest match. */
Bytes matcher_group(const Matcher *matcher, size_t number);

/* -1 if there is no such group. */
int matcher_group_number(const Matcher *matcher, Bytes name);
