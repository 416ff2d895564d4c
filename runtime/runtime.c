#include "runtime/resources.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>

#include "base/files.h"

/* How the memory limit is shared out. The rest is for commits, checkpoints and clients. */
enum {
    STATE_SHARE = 3,
    BUFFER_SHARE = 8,
    COMBINING_SHARE = 24,
    /* Once less than this part is left, the allocator keeps nothing in reserve. */
    HEADROOM_SHARE = 3,
    /* Kafka's clients cannot resize their buffers, and more queries may come. So each takes this
     * part of what is left, and the sum stays within the share until leases are at their smallest.
     */
    LEASE_SHARE = 5,
    SMALLEST_LEASE_BYTES = 1024 * 1024,
    LARGEST_LEASE_BYTES = 64 * 1024 * 1024,
};

Status runtime_start(const RuntimeOptions *options, Runtime **started, Error *err)
{
    Pool *pool;
    TRY(files_make_directory(options->state_directory, err));
    TRY(pool_start(options->single_threaded ? 0 : options->worker_count, &pool, err));

    Runtime *runtime = MEMORY_NEW(Runtime);
    runtime->log = options->log;
    runtime->sharing = log_sharing_new(options->log);
    runtime->processing_log = options->processing_log;
    runtime->schemas = options->schemas;
    runtime->state_directory = memory_copy_text(options->state_directory);
    runtime->pool = pool;
    global_holders_init(&runtime->global_holders);
    runtime->memory_ceiling.bytes =
        options->memory_limit_bytes - options->memory_limit_bytes / HEADROOM_SHARE;
    runtime->state_budget.limit_bytes = options->memory_limit_bytes / STATE_SHARE;
    runtime->unleased_buffer_bytes = (int64_t)(options->memory_limit_bytes / BUFFER_SHARE);
    runtime->spare_combining_bytes = (int64_t)(options->memory_limit_bytes / COMBINING_SHARE);
    runtime->verifies_stores = options->verifies_stores;
    runtime->internal_topic_replicas = options->internal_topic_replicas;
    runtime->single_threaded = options->single_threaded;
    *started = runtime;
    return STATUS_OK;
}

void runtime_stop(Runtime *runtime)
{
    pool_stop(runtime->pool);
    log_sharing_free(runtime->sharing);
    global_holders_destroy(&runtime->global_holders);
    free(runtime->state_directory);
    free(runtime);
}

size_t runtime_state_cache_bytes(const Runtime *runtime)
{
    return atomic_load(&runtime->state_budget.used_bytes);
}

size_t runtime_lease_buffer(Runtime *runtime)
{
    int64_t bytes = atomic_load(&runtime->unleased_buffer_bytes) / LEASE_SHARE;
    if (bytes < SMALLEST_LEASE_BYTES)
        bytes = SMALLEST_LEASE_BYTES;
    if (bytes > LARGEST_LEASE_BYTES)
        bytes = LARGEST_LEASE_BYTES;
    atomic_fetch_sub(&runtime->unleased_buffer_bytes, bytes);
    return (size_t)bytes;
}

void runtime_return_buffer(Runtime *runtime, size_t bytes)
{
    atomic_fetch_add(&runtime->unleased_buffer_bytes, (int64_t)bytes);
}

ProcessingLog *runtime_processing_log(const Runtime *runtime, const Plan *plan)
{
    ProcessingLog *log = runtime->processing_log;
    return log != NULL && !plan_reads_topic(plan, processing_log_topic(log)) ? log : NULL;
}

const char *runtime_query_directory(Runtime *runtime, uint64_t incarnation, Arena *arena)
{
    return arena_format(arena, "%s/query-%016" PRIx64, runtime->state_directory, incarnation);
}

const char *runtime_transient_directory(Runtime *runtime, Arena *arena)
{
    return arena_format(arena, "%s/transient-%" PRIu64, runtime->state_directory,
                        atomic_fetch_add(&runtime->transient_count, 1));
}

static bool is_query_directory(const char *name)
{
    return strncmp(name, "query-", strlen("query-")) == 0 ||
           strncmp(name, "transient-", strlen("transient-")) == 0;
}

Status runtime_prune_state(Runtime *runtime, const uint64_t *incarnations, size_t count, Error *err)
{
    DIR *directory = opendir(runtime->state_directory);
    if (directory == NULL)
        return error_set(err, ERROR_INTERNAL, "cannot list %s: %s", runtime->state_directory,
                         strerror(errno));
    Arena arena = {0};
    Status status = STATUS_OK;
    for (struct dirent *entry; status == STATUS_OK && (entry = readdir(directory)) != NULL;) {
        const char *path = arena_format(&arena, "%s/%s", runtime->state_directory, entry->d_name);
        bool wanted = !is_query_directory(entry->d_name);
        for (size_t i = 0; i < count && !wanted; i++)
            wanted = strcmp(path, runtime_query_directory(runtime, incarnations[i], &arena)) == 0;
        if (!wanted)
            status = files_remove_tree(path, err);
        arena_reset(&arena);
    }
    arena_free(&arena);
    closedir(directory);
    return status;
}
