#include "runtime/resources.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>

#include "base/files.h"

/* How the memory limit is shared out. The rest is headroom for checkpoints and clients. */
enum {
    STATE_SHARE = 2,
    SESSION_SHARE = 16,
    LARGEST_SESSION_BUFFER_BYTES = 32 * 1024 * 1024,
};

Status runtime_start(const RuntimeOptions *options, Runtime **started, Error *err)
{
    Pool *pool;
    TRY(files_make_directory(options->state_directory, err));
    TRY(pool_start(options->single_threaded ? 0 : options->worker_count, &pool, err));

    Runtime *runtime = MEMORY_NEW(Runtime);
    runtime->log = options->log;
    runtime->schemas = options->schemas;
    runtime->state_directory = memory_copy_text(options->state_directory);
    runtime->pool = pool;
    runtime->state_budget.limit_bytes = options->memory_limit_bytes / STATE_SHARE;
    runtime->session_buffer_bytes = options->memory_limit_bytes / SESSION_SHARE;
    if (runtime->session_buffer_bytes > LARGEST_SESSION_BUFFER_BYTES)
        runtime->session_buffer_bytes = LARGEST_SESSION_BUFFER_BYTES;
    runtime->internal_topic_replicas = options->internal_topic_replicas;
    runtime->single_threaded = options->single_threaded;
    *started = runtime;
    return STATUS_OK;
}

void runtime_stop(Runtime *runtime)
{
    pool_stop(runtime->pool);
    free(runtime->state_directory);
    free(runtime);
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
