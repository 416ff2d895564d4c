#include "storage/log/kafka/allowance.h"

enum {
    LEAST_BYTES = 1 << 20,
    QUICK_COMMIT_MS = 1000,
    SLOW_COMMIT_MS = 2000,
};

void allowance_init(Allowance *allowance, size_t most_bytes, bool adapts)
{
    allowance->most_bytes = most_bytes;
    allowance->least_bytes = adapts && most_bytes > LEAST_BYTES ? LEAST_BYTES : most_bytes;
    atomic_init(&allowance->bytes, allowance->least_bytes);
    atomic_init(&allowance->was_reached, false);
}

void allowance_follow_commit(Allowance *allowance, int64_t duration_ms)
{
    size_t bytes = allowance->bytes;
    bool was_reached = atomic_exchange(&allowance->was_reached, false);
    if (duration_ms > SLOW_COMMIT_MS)
        bytes = bytes / 2 > allowance->least_bytes ? bytes / 2 : allowance->least_bytes;
    else if (duration_ms < QUICK_COMMIT_MS && was_reached)
        bytes = bytes < allowance->most_bytes / 2 ? bytes * 2 : allowance->most_bytes;
    allowance->bytes = bytes;
}
