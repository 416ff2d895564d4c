/* shared.h: sessions that only read, and that share one consumer for each topic while they are near
 * one another. A reader that falls behind the others goes on with a consumer of its session's own,
 * so it gets just what it would have got alone, and holds up no one.
 *
 * Threading: a LogSharing is safe on any thread. Its sessions are as session.h says. */
#pragma once

#include "storage/log/session.h"

typedef struct LogSharing LogSharing;

/* The log is borrowed. */
LogSharing *log_sharing_new(Log *log);

/* Close every session first. */
void log_sharing_free(LogSharing *sharing);

/* Only the options' buffer and waker count. Sessions share only if they have the same `version`. */
LogSession *log_sharing_open_session(LogSharing *sharing, const LogSessionOptions *options,
                                     int64_t version);

/* A consumer that is past the end of its topic has read another of that name. If there is one, no
 * later session shares the topic's present consumers. `ends` are recent ones, of any topics: the
 * log is asked only if a consumer is past those. */
Status log_sharing_retire_outdated(LogSharing *sharing, const char *topic, const LogPosition *ends,
                                   size_t count, bool *was_replaced, Error *err);
