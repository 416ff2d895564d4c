#include "server/monitoring/probe.h"

#include "base/clock.h"
#include "base/thread.h"

enum {
    FRESH_MS = 1000,
    PATIENCE_MS = 2000,
};

typedef struct Answer {
    Status status;
    Error failure;
    Buffer findings;
    int64_t came_ms;
} Answer;

struct Probe {
    ProbeOptions options;
    Monitor monitor; /* Guards the rest. */
    pthread_t thread;
    bool has_thread;
    bool is_asking;
    int64_t overdue_ms;
    bool has_answer;
    Answer answer;
};

Probe *probe_new(const ProbeOptions *options)
{
    Probe *probe = MEMORY_NEW(Probe);
    probe->options = *options;
    monitor_init(&probe->monitor);
    return probe;
}

void probe_free(Probe *probe)
{
    if (probe->has_thread)
        thread_join(probe->thread);
    buffer_free(&probe->answer.findings);
    monitor_destroy(&probe->monitor);
    free(probe);
}

static void *run_round(void *context)
{
    Probe *probe = context;
    Answer answer = {0};
    answer.status = probe->options.ask(probe->options.context, &answer.findings, &answer.failure);
    answer.came_ms = clock_monotonic_ms();
    monitor_lock(&probe->monitor);
    buffer_free(&probe->answer.findings);
    probe->answer = answer;
    probe->has_answer = true;
    probe->is_asking = false;
    monitor_wake_all(&probe->monitor);
    monitor_unlock(&probe->monitor);
    return NULL;
}

/* The static functions from here on are called with the lock held. */

static bool has_answer_within(const Probe *probe, int64_t age_ms)
{
    return probe->has_answer && clock_monotonic_ms() - probe->answer.came_ms < age_ms;
}

static Status begin_round(Probe *probe, Error *err)
{
    if (probe->has_thread)
        thread_join(probe->thread);
    probe->has_thread = false;
    TRY(thread_start(&probe->thread, probe->options.thread_name, run_round, probe, err));
    probe->has_thread = true;
    probe->is_asking = true;
    probe->overdue_ms = clock_monotonic_ms() + PATIENCE_MS;
    return STATUS_OK;
}

static Status read_answer(Probe *probe, Buffer *findings, Error *err)
{
    if (!probe->is_asking && !has_answer_within(probe, FRESH_MS))
        TRY(begin_round(probe, err));
    int64_t overdue_ms = probe->overdue_ms;
    while (probe->is_asking && monitor_wait(&probe->monitor, overdue_ms))
        continue;
    if (probe->is_asking && !has_answer_within(probe, probe->options.stale_limit_ms))
        return error_set(err, ERROR_UNAVAILABLE, "Kafka has not answered within %d ms",
                         PATIENCE_MS);
    if (probe->answer.status != STATUS_OK) {
        *err = probe->answer.failure;
        return STATUS_ERROR;
    }
    if (findings != NULL)
        buffer_append_bytes(findings, buffer_bytes(&probe->answer.findings));
    return STATUS_OK;
}

Status probe_read(Probe *probe, Buffer *findings, Error *err)
{
    monitor_lock(&probe->monitor);
    Status status = read_answer(probe, findings, err);
    monitor_unlock(&probe->monitor);
    return status;
}
