/* probe.h: puts a question to the log on a thread of its own, so that those who want the answer
 * need not wait for a Kafka that is away. Callers share one round, and a recent answer is reused.
 *
 * Threading: any thread, until probe_free. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef struct Probe Probe;

typedef struct ProbeOptions {
    const char *thread_name;
    Status (*ask)(void *context, Buffer *findings, Error *err);
    void *context;
    /* While a round is overdue, the last answer stands in for this long after it came. */
    int64_t stale_limit_ms;
} ProbeOptions;

Probe *probe_new(const ProbeOptions *options);

/* Waits for the round that is under way. */
void probe_free(Probe *probe);

/* Returns within two seconds. Appends the findings unless it fails or `findings` is NULL. */
Status probe_read(Probe *probe, Buffer *findings, Error *err);
