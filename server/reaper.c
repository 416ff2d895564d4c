#include "server/reaper.h"

#include "base/clock.h"
#include "base/thread.h"
#include "base/vector.h"

typedef struct Job {
    void (*run)(void *context);
    void *context;
} Job;

typedef VECTOR(Job) JobList;

struct Reaper {
    bool has_thread;
    pthread_t thread;
    Monitor monitor; /* Guards the rest. */
    JobList jobs;
    bool stopping;
};

/* Empty only when the reaper is stopping. */
static JobList await_jobs(Reaper *reaper)
{
    monitor_lock(&reaper->monitor);
    while (reaper->jobs.count == 0 && !reaper->stopping)
        monitor_wait(&reaper->monitor, CLOCK_NEVER);
    JobList jobs = reaper->jobs;
    reaper->jobs = (JobList){0};
    monitor_unlock(&reaper->monitor);
    return jobs;
}

static void *run_reaper(void *context)
{
    for (JobList jobs = await_jobs(context); jobs.count > 0; jobs = await_jobs(context)) {
        for (size_t i = 0; i < jobs.count; i++)
            jobs.items[i].run(jobs.items[i].context);
        VECTOR_FREE(&jobs);
    }
    return NULL;
}

Status reaper_start(bool single_threaded, Reaper **reaper, Error *err)
{
    Reaper *started = MEMORY_NEW(Reaper);
    monitor_init(&started->monitor);
    if (!single_threaded &&
        thread_start(&started->thread, "weir-reaper", run_reaper, started, err) != STATUS_OK) {
        reaper_stop(started);
        return STATUS_ERROR;
    }
    started->has_thread = !single_threaded;
    *reaper = started;
    return STATUS_OK;
}

void reaper_stop(Reaper *reaper)
{
    monitor_lock(&reaper->monitor);
    reaper->stopping = true;
    monitor_wake_one(&reaper->monitor);
    monitor_unlock(&reaper->monitor);
    if (reaper->has_thread)
        thread_join(reaper->thread);
    monitor_destroy(&reaper->monitor);
    free(reaper);
}

void reaper_defer(Reaper *reaper, void (*run)(void *context), void *context)
{
    if (!reaper->has_thread) {
        run(context);
        return;
    }
    monitor_lock(&reaper->monitor);
    VECTOR_PUSH(&reaper->jobs, (Job){run, context});
    monitor_wake_one(&reaper->monitor);
    monitor_unlock(&reaper->monitor);
}
