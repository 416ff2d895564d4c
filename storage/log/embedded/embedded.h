/* embedded.h: the embedded log: durable topics in one LMDB environment, for one process.
 *
 * LMDB holds all that is known about topics, and nothing is cached beside it, so a read sees every
 * commit before it. This header joins the files that make up the backend. */
#pragma once

#include "storage/log/embedded/cleaner.h"

typedef struct EmbeddedReader EmbeddedReader;

/* It borrows from whoever has claimed it. */
typedef struct EmbeddedGroup {
    const char *name;
    const char *const *topics;
    size_t topic_count;
} EmbeddedGroup;

typedef struct EmbeddedLog {
    Log base;
    Tables tables;
    Cleaner *cleaner;

    Monitor monitor; /* Guards what follows, and is held while readers are woken. */
    VECTOR(EmbeddedReader *) readers;
    VECTOR(EmbeddedGroup) groups; /* Those with an open session. */
} EmbeddedLog;

/* log.c */

/* Appends the batches and stores the group's positions, in one transaction. */
Status embedded_write(EmbeddedLog *log, LogBatch *const *batches, size_t batch_count,
                      const char *group, const LogPosition *positions, size_t position_count,
                      Error *err);

Status embedded_check_partitions(int32_t count, Error *err);

/* admin.c */

Status embedded_read_topic(Log *log, const char *name, Topic *topic, Error *err);
Status embedded_count_partitions(Log *log, const char *name, int64_t max_age_ms, int32_t *count,
                                 Error *err);
Status embedded_describe_partitions(Log *log, const char *name, Arena *arena,
                                    LogPartitions *partitions, Error *err);
Status embedded_topic_settings(Log *log, const char *name, Arena *arena, LogTopicSettings *settings,
                               Error *err);
Status embedded_alter_topic(Log *base, const LogTopicChange *change, Error *err);
Status embedded_list_groups(Log *base, Arena *arena, LogGroups *groups, Error *err);
Status embedded_describe_group(Log *base, Arena *arena, LogGroup *group, Error *err);
Status embedded_group_offsets(Log *log, const char *group, LogPosition *positions, size_t count,
                              Error *err);

/* times.c */

Status embedded_offsets_at(Log *log, const char *topic, int64_t timestamp_ms, Arena *arena,
                           LogPosition **positions, size_t *count, Error *err);

/* reader.c */

Status embedded_reader_open(EmbeddedLog *log, const LogReaderOptions *options, LogReader **reader,
                            Error *err);
void embedded_reader_close(LogReader *reader);
Status embedded_fetch(LogReader *base, LogFetch *fetch, Error *err);
Status embedded_headers(LogReader *base, size_t index, Arena *arena, const LogHeader **headers,
                        size_t *count, Error *err);

enum {
    EMBEDDED_EVERY_PARTITION = -1
};

void embedded_wake_readers(EmbeddedLog *log, const char *topic, int32_t partition);

/* session.c */

Status embedded_session_open(Log *base, const LogSessionOptions *options, LogSession **session,
                             Error *err);
void embedded_session_close(LogSession *base);
Status embedded_poll(LogSession *base, LogEvent *event, Error *err);
Status embedded_start_reading(LogSession *base, const LogReaderOptions *options, size_t count,
                              LogReader **readers, Error *err);
Status embedded_stop_reading(LogSession *base, Error *err);
Status embedded_send(LogSession *base, const LogBatch *batch, Error *err);
bool embedded_congested(LogSession *base);
Status embedded_begin_commit(LogSession *base, const LogCommit *commit, Error *err);
Status embedded_delete_group(Log *base, const char *group, Error *err);
