/* processing_log.h: ksqlDB's processing log, a topic of JSON messages about what went wrong in
 * queries. It never holds a query up or fails one: messages queue in bounded memory for a thread
 * of its own, and are dropped when they come too fast or cannot be written.
 *
 * Threading: processing_log_report is safe on any thread. The rest is the owner's. */
#pragma once

#include "base/schema.h"
#include "base/value.h"
#include "storage/log/log.h"

typedef struct ProcessingLog ProcessingLog;

typedef struct ProcessingLogOptions {
    Log *log;          /* Borrowed. */
    const char *topic; /* Borrowed. */
    bool includes_rows;
} ProcessingLogOptions;

/* It queues messages from now on, and writes none until it is started. */
ProcessingLog *processing_log_new(const ProcessingLogOptions *options);

/* Starts its thread, which first calls `set_up` until that fails with anything but
 * ERROR_UNAVAILABLE, or succeeds. */
Status processing_log_start(ProcessingLog *log, Status (*set_up)(void *context, Error *err),
                            void *context, Error *err);

/* Writes what is queued, and ends its thread. Messages may still be reported until it is freed. */
void processing_log_stop(ProcessingLog *log);
void processing_log_free(ProcessingLog *log);

const char *processing_log_topic(const ProcessingLog *log);

/* The columns of a stream on its topic, in parentheses. */
extern const char processing_log_columns[];

/* The numbers are ksqlDB's. */
typedef enum ProcessingType {
    PROCESSING_DESERIALIZATION_ERROR = 0,
    PROCESSING_RECORD_ERROR = 1,
    PROCESSING_PRODUCTION_ERROR = 2,
    PROCESSING_SERIALIZATION_ERROR = 3,
    PROCESSING_QUERY_ERROR = 4,
} ProcessingType;

typedef struct ProcessingMessage {
    ProcessingType type;
    const char *query_id;
    const char *step; /* NULL for the query as a whole. */
    const char *text;
    const Error *cause;
    const char *topic;       /* That was being read or written. */
    const LogRecord *record; /* That did not decode. */
    Schema schema;
    const Value *columns; /* Of the row in hand, or NULL. */
} ProcessingMessage;

/* How many messages one reporter has sent lately. Zeroed is ready; one thread at a time. */
typedef struct ProcessingRate {
    int64_t period_end_ms;
    unsigned count;
} ProcessingRate;

/* Whether the reporter may send another message now. False if `log` is NULL. */
bool processing_log_admit(const ProcessingLog *log, ProcessingRate *rate);

void processing_log_report(ProcessingLog *log, const ProcessingMessage *message);
