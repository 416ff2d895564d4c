/* execution.h: one statement as it runs, and the ways in which it may touch the world.
 *
 * A text of several statements is rehearsed before it runs. A statement's handler is the same both
 * times: in a rehearsal, the functions here change a scratch catalog and a scratch list of topics
 * instead of the real ones. Threading: an Execution belongs to the thread that runs it. */
#pragma once

#include "server/built_in_registry.h"
#include "server/engine_parts.h"
#include "storage/log/admin.h"

typedef struct RehearsedTopic {
    const char *name;
    TopicShape shape;
} RehearsedTopic;

/* Stands in for an external registry. */
typedef struct RehearsedRegistry {
    Registry base;
    Registry *external;
    Arena *arena;
    RegistrySchemas changes; /* As in book.h. */
} RehearsedRegistry;

typedef struct Rehearsal {
    Arena arena;
    Snapshot *snapshot;
    VECTOR(RehearsedTopic) topics; /* What was looked up, created or deleted; the latest counts. */
    RehearsedRegistry registry;
} Rehearsal;

typedef struct Manifest Manifest;

typedef struct Execution {
    Engine *engine;
    const AstStatement *statement;
    Settings *settings;
    Rehearsal *rehearsal; /* NULL when it runs for real. */
    Snapshot *snapshot;   /* What it is validated against. */
    int64_t deadline_ms;  /* For its command to be accepted. */
    Manifest *manifest;   /* NULL for a client's statement. */
    Arena arena;
    BuiltInRegistry built_in;            /* With the changes that its command is to carry. */
    json_object *entity;                 /* The answer, if the handler gives one. */
    VECTOR(const char *) early_warnings; /* From before there was an answer. */
    bool outdated;          /* It failed only because something else changed first: run it again. */
    bool has_created_topic; /* In this run, or in one that was outdated. */
} Execution;

/* It borrows the execution. */
Planner execution_planner(Execution *execution);

/* Finds the source that the statement names, or fails with a suggestion. */
Status execution_find_source(Execution *execution, Entry **entry, Error *err);

/* A missing topic has no partitions. */
Status execution_describe_topic(Execution *execution, const char *name, TopicShape *shape,
                                Error *err);

/* The same, but it asks the log even about a topic that the rehearsal knows. */
Status execution_look_up_topic(Execution *execution, const char *name, TopicShape *shape,
                               Error *err);

/* As execution_describe_topic, but the source's topic must exist. */
Status execution_describe_source_topic(Execution *execution, const Source *source,
                                       TopicShape *shape, Error *err);

/* For a topic that was seen to be missing. If it has appeared since, the execution is outdated. */
Status execution_create_topic(Execution *execution, const LogTopic *topic,
                              const LogSetting *settings, size_t setting_count, Error *err);

/* `shape` is the topic's before the change. */
Status execution_alter_topic(Execution *execution, const LogTopicChange *change, TopicShape shape,
                             Error *err);

/* A missing topic is no error. It waits for the queries whose patterns matched the topic to notice.
 */
Status execution_delete_topic(Execution *execution, const char *name, Error *err);

/* Fills in the command's id, its schemas and what it was validated against, and has it accepted, at
 * *offset. */
Status execution_submit(Execution *execution, Command *command, int64_t *offset, Error *err);

/* Starts the answer, with the members that every entity has, and lends it to be filled. */
json_object *execution_answer(Execution *execution, const char *type);

typedef struct CommandStatus {
    const char *command_id;
    const char *message;
    const char *query_id; /* Of a query that was started, or NULL. */
    int64_t sequence_number;
} CommandStatus;

/* Answers with a `currentStatus` entity that reports success. */
void execution_answer_status(Execution *execution, const CommandStatus *status);

/* Submits the command, and answers with `status` and the command's sequence number. */
Status execution_submit_and_answer(Execution *execution, Command *command, CommandStatus status,
                                   Error *err);

/* Answers that the statement was left undone, as IF NOT EXISTS allows. */
void execution_answer_warning(Execution *execution, const char *message);

/* Adds to the warnings of the answer, even one that is yet to be started. */
void execution_warn(Execution *execution, const char *message);
