/* declare.h: makes a Source from columns and a WITH list, filling in what the list leaves out. */
#pragma once

#include "planner/planner.h"

/* What a query's result is like before WITH has had its say. */
typedef struct SinkOutline {
    Schema schema;
    const Source *const *sources; /* The leftmost lends its formats and its topic's shape. */
    size_t source_count;
    WindowKind window_kind;
    int64_t window_size_ms;
    /* These are the query's. Its sink's readers find the times and the tombstones in the topic. */
    TimeSemantics time_semantics;
    int64_t state_ttl_ms;
    bool key_removed; /* By PARTITION BY NULL. */
} SinkOutline;

/* The stream or table that a CREATE ... AS SELECT writes. */
Status declare_sink(const Planner *planner, const AstStatement *statement,
                    const SinkOutline *outline, Arena *arena, const Source **sink, Error *err);

/* Appends the statement up to its SELECT, with every property spelled out. */
void declare_print_sink(Buffer *out, const Source *sink, const SinkOutline *outline);

/* Refuses a type whose equal values may be encoded differently. */
Status declare_check_key_type(const char *name, const Type *type, Span span, Error *err);
