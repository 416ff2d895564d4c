/* data_directory.h: the directory that one server at a time keeps its files in.
 *
 *   lock        Held while the server runs, and names its process.
 *   identity    The format version, the service id and the kind of log that the files belong to.
 *   instance    A random name for this server, on Kafka.
 *   catalog.db  The catalog.
 *   state/      The queries' stores.
 *   log/        The embedded log, if that is the kind. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct DataDirectory {
    Arena arena;
    int lock_descriptor;
    const char *instance_path;
    const char *catalog_path;
    const char *state_path;
    const char *log_path;
} DataDirectory;

#define DATA_DIRECTORY_CLOSED ((DataDirectory){.lock_descriptor = -1})

typedef struct DataDirectoryOptions {
    const char *path;
    const char *service_id;
    bool embedded_log;
    bool throwaway; /* Skips syncing to disk. */
} DataDirectoryOptions;

/* Creates it if need be. ERROR_EXISTS if another server has it, and ERROR_REQUEST if its files
 * belong to another program, service id, kind of log or format. */
Status data_directory_open(const DataDirectoryOptions *options, DataDirectory *directory,
                           Error *err);
void data_directory_close(DataDirectory *directory);

/* Makes one up the first time. It is borrowed until the directory closes. */
Status data_directory_instance_id(DataDirectory *directory, const char **id, Error *err);
