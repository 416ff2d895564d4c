/* roll.h: a consumer group that reads nothing, so that Kafka keeps a list of who is alive. Each
 * member shows a card, which log_describe_group gives as its name. It is for Kafka only.
 *
 * Threading: one thread at a time. */
#pragma once

#include "base/thread.h"
#include "storage/log/log.h"

typedef struct LogRoll LogRoll;

typedef struct LogRollOptions {
    const char *group;
    const char *topic; /* Any that exists. A group must subscribe to something. */
    const char *card;
    Waker waker; /* Woken when log_roll_poll has something to do. */
} LogRollOptions;

/* Options are copied. It waits for no broker. */
Status log_roll_join(Log *kafka_log, const LogRollOptions *options, LogRoll **roll, Error *err);

/* Call it whenever the waker was called, and at least once a minute. It does not block. Sets
 * *changed if someone has come or gone. After a failure, leave and join again. */
Status log_roll_poll(LogRoll *roll, bool *changed, Error *err);

void log_roll_leave(LogRoll *roll);
