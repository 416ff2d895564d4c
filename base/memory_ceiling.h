/* memory_ceiling.h: keeps what the allocator holds in reserve from taking the process over a limit.
 *
 * jemalloc keeps freed pages for some seconds, in an arena that only some threads draw on. That is
 * fast, but as work moves between threads the reserves can add up to more than is in use.
 *
 * Threading: any thread. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct MemoryCeiling {
    size_t bytes;
    _Atomic int64_t next_look_ms;
} MemoryCeiling;

/* Gives the reserves back to the system if the process is above the ceiling. Most calls only read
 * the clock. */
void memory_ceiling_enforce(MemoryCeiling *ceiling);
