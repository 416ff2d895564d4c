#include "base/memory_ceiling.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/logging.h"

enum {
    LOOK_INTERVAL_MS = 5
};

/* Weak, since a build with a sanitizer has no jemalloc. 4096 stands for every arena. */
__attribute__((weak)) int mallctl(const char *name, void *old_value, size_t *old_size,
                                  void *new_value, size_t new_size);
static const char PURGE_ALL_ARENAS[] = "arena.4096.purge";

/* jemalloc's settings, which MALLOC_CONF overrides. Most blocks are freed by another thread than
 * the one that took them, so with an arena for each thread, each would keep pages for its own peak.
 * The small sizes get several locks instead. By default a block of 8 MiB goes back to the system at
 * once, only for the next large table or fetch to fault its pages in again. Pages
 * that are wanted again are wanted within a few commits, so they are kept for 2 seconds, not 10. */
const char *malloc_conf = "narenas:1,bin_shards:1-1024:4,oversize_threshold:0,dirty_decay_ms:2000";

/* Resident memory that no file backs, or 0 if the system does not say. */
static size_t anonymous_bytes(void)
{
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    char text[128] = {0};
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    if (length <= 0)
        return 0;
    char *rest = text;
    size_t mapped_pages = strtoul(rest, &rest, 10);
    size_t resident_pages = strtoul(rest, &rest, 10);
    size_t file_pages = strtoul(rest, &rest, 10);
    if (resident_pages > mapped_pages || file_pages > resident_pages)
        return 0;
    return (resident_pages - file_pages) * (size_t)sysconf(_SC_PAGESIZE);
}

void memory_ceiling_enforce(MemoryCeiling *ceiling)
{
    int64_t now_ms = clock_monotonic_ms();
    int64_t due_ms = atomic_load(&ceiling->next_look_ms);
    if (mallctl == NULL || now_ms < due_ms ||
        !atomic_compare_exchange_strong(&ceiling->next_look_ms, &due_ms, now_ms + LOOK_INTERVAL_MS))
        return;
    if (anonymous_bytes() > ceiling->bytes && mallctl(PURGE_ALL_ARENAS, NULL, NULL, NULL, 0) != 0)
        LOG_DEBUG("jemalloc did not give back its unused pages");
}
