/* topic_statement.h: what the statements about one topic share. Topics are the log's to know about,
 * so these statements send no command of their own. */
#pragma once

#include "server/statements/execution.h"

/* The properties of a CREATE TOPIC or an ALTER TOPIC. A count that is left out is 0. */
typedef struct TopicRequest {
    LogTopic topic;
    VECTOR(LogSetting) settings;
} TopicRequest;

Status topic_statement_read(Execution *execution, TopicRequest *request, Error *err);

/* Fails if the topic that the statement names does not exist. */
Status topic_statement_find(Execution *execution, TopicShape *shape, Error *err);

/* Fails if the topic is internal, unless it holds the dead letters of one of this service's
 * queries, which are the user's to keep or discard. `action` is "alter" or "drop". */
Status topic_statement_check_owner(Execution *execution, const char *action, Error *err);

/* `action` ends the command's id. */
CommandStatus topic_statement_status(Execution *execution, const char *action, const char *message);
void topic_statement_answer(Execution *execution, const char *action, const char *message);
