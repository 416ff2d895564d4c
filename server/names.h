/* names.h: the names and random ids that weir makes up. Text lives in the arena. */
#pragma once

#include "planner/plan.h"

/* Random, and below 2^63. */
uint64_t names_random_id(void);

const char *names_command_topic(Arena *arena, const char *service_id);

/* The consumer group that every server of the service is in. */
const char *names_roster_group(Arena *arena, const char *service_id);

/* A persistent query's consumer group, which also prefixes its internal topics. */
const char *names_application_id(Arena *arena, const char *service_id, const char *query_id);

/* "CSAS_", "CTAS_" or "CST_", then "<source>_<number>", for a query that is created with its
 * source, and "INSERTQUERY_<number>" if `created` is NULL. Fit to be part of a topic's name. */
const char *names_persistent_query(Arena *arena, const Source *created, int64_t number);

/* "query_<time>" for a table pull, and else "transient_<leftmost source>_<random>". */
const char *names_client_query(Arena *arena, const Plan *plan);

/* Whether it is of the second form, in any letter case. */
bool names_is_client_query(const char *id);

/* "STREAM" or "TABLE". */
const char *names_source_keyword(SourceKind kind);

/* Fails with ERROR_REQUEST for an internal topic. `action` completes "cannot ... the topic". */
Status names_refuse_internal_topic(const char *topic, const char *action, Error *err);
