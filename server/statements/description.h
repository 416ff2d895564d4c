/* description.h: the parts that descriptions of sources and of queries share, in ksqlDB's JSON. */
#pragma once

#include "server/statements/execution.h"

/* Fills an empty object with what describes the type. */
void description_fill_schema(json_object *schema, const Type *type);

/* These add "fields". */
void description_put_fields(json_object *parent, Schema schema);
void description_put_source_fields(json_object *parent, const Source *source);

/* Adds "windowType". */
void description_put_window(json_object *parent, WindowKind kind);

/* How the entry's persistent query is doing on this server. It lives in the execution's arena. */
QueryStatus description_query_status(Execution *execution, const Entry *entry);

/* "RUNNING", "PAUSED" or "ERROR". */
const char *description_state_name(const QueryStatus *status);

/* A query's overall "state", from that of this server: as in ksqlDB, a paused one is RUNNING. */
const char *description_overall_state(const char *state_name);

/* weir's own members: "error" while the query has failed, and "restoring" while it restores. */
void description_put_recovery(json_object *query, const QueryStatus *status);

/* This server, as "host:port". */
const char *description_host(const Engine *engine);

const char *description_group_id(Execution *execution, const Entry *entry);

/* These append a RunningQuery. */
void description_append_persistent_query(Execution *execution, json_object *list,
                                         const Entry *entry);
void description_append_push_query(json_object *list, const char *id, const char *statement);

typedef struct PartitionProgress {
    const char *topic;
    int32_t partition;
    int64_t start_offset;
    int64_t end_offset;
    int64_t committed_offset; /* -1 if there is none. */
} PartitionProgress;

/* For each partition that the query reads here, topic by topic. A topic that the log cannot tell
 * about is left out, with a warning on the answer. */
const PartitionProgress *description_progress(Execution *execution, const QueryStatus *status,
                                              size_t *count);
