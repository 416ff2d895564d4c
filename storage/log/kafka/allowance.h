/* allowance.h: how much of a session's output may await delivery.
 *
 * All of it must reach the brokers before its transaction times out. So the allowance starts small,
 * grows while it holds senders back and commits are quick, and shrinks when they are slow.
 *
 * Threading: the session's owner, except that any thread may use the atomics. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Allowance {
    atomic_size_t bytes;
    atomic_bool was_reached; /* Since the last commit. */
    size_t least_bytes;
    size_t most_bytes;
} Allowance;

/* Unless it `adapts`, it stays at `most_bytes`. */
void allowance_init(Allowance *allowance, size_t most_bytes, bool adapts);

void allowance_follow_commit(Allowance *allowance, int64_t duration_ms);
