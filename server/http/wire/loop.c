#include "server/http/wire/loop.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/logging.h"
#include "base/thread.h"

enum {
    PATIENCE_NS = 1000 * 1000, /* How long the leader may stay away from the loop. */
    SPARE_THREAD_MS = 10000,
    EVENTS_PER_TURN = 256,
    LONGEST_SLEEP_MS = 60000,
};

typedef struct JobQueue {
    Link jobs;
    size_t running_count;
} JobQueue;

struct Loop {
    int epoll;
    int alarm;  /* A timerfd that tells the overseer that the leader is late. */
    Watch bell; /* An eventfd that ends the leader's sleep. */
    pthread_t overseer;
    size_t most_jobs;

    /* The leader's alone. */
    struct epoll_event events[EVENTS_PER_TURN];
    int event_count;
    Link timers;
    int64_t first_due_ms; /* No timer is due before this. */

    Monitor monitor; /* Guards the rest. Spare threads wait on it. */
    Link notices;
    JobQueue lanes[LANE_COUNT];
    size_t queued_count;
    size_t running_count;
    size_t thread_count;
    size_t spare_count;
    uint64_t term;     /* Rises when a leader is replaced. */
    pthread_t retired; /* The last thread to end. Each joins the one before it. */
    bool has_retired;
    bool has_leader;
    bool leader_is_away;
    bool leader_is_asleep;
    bool any_job_finished; /* Since the alarm was set. */
    bool is_stopping;
};

/* Watches, timers, notices and jobs */

bool loop_watch(Loop *loop, Watch *watch, uint32_t events)
{
    if (watch->is_active && watch->events == events)
        return true;
    struct epoll_event event = {.events = events, .data.ptr = watch};
    if (epoll_ctl(loop->epoll, watch->is_active ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, watch->descriptor,
                  &event) != 0)
        return false;
    watch->is_active = true;
    watch->events = events;
    return true;
}

void loop_unwatch(Loop *loop, Watch *watch)
{
    if (!watch->is_active)
        return;
    CHECK(epoll_ctl(loop->epoll, EPOLL_CTL_DEL, watch->descriptor, NULL) == 0);
    watch->is_active = false;
    for (int i = 0; i < loop->event_count; i++) {
        if (loop->events[i].data.ptr == watch)
            loop->events[i].data.ptr = NULL;
    }
}

/* Timers move with every request and almost never fire, so they are not kept in order. */
void loop_set_timer(Loop *loop, Timer *timer, int64_t due_ms)
{
    link_leave(&timer->link);
    timer->due_ms = due_ms;
    if (due_ms == CLOCK_NEVER)
        return;
    ring_append(&loop->timers, &timer->link);
    if (due_ms < loop->first_due_ms)
        loop->first_due_ms = due_ms;
}

static void rouse_leader(Loop *loop)
{
    if (loop->leader_is_asleep)
        CHECK(eventfd_write(loop->bell.descriptor, 1) == 0);
    loop->leader_is_asleep = false;
}

static void post_locked(Loop *loop, Notice *notice)
{
    if (!link_is_in_ring(&notice->link))
        ring_append(&loop->notices, &notice->link);
    rouse_leader(loop);
}

void loop_post(Loop *loop, Notice *notice)
{
    monitor_lock(&loop->monitor);
    post_locked(loop, notice);
    monitor_unlock(&loop->monitor);
}

void loop_cancel(Loop *loop, Notice *notice)
{
    monitor_lock(&loop->monitor);
    link_leave(&notice->link);
    monitor_unlock(&loop->monitor);
}

void loop_submit(Loop *loop, Job *job)
{
    monitor_lock(&loop->monitor);
    ring_append(&loop->lanes[job->lane].jobs, &job->finished.link);
    loop->queued_count++;
    monitor_unlock(&loop->monitor);
}

/* A turn of the loop */

static void fire_timers(Loop *loop)
{
    int64_t now_ms = clock_monotonic_ms();
    if (now_ms < loop->first_due_ms)
        return;
    Link due;
    ring_init(&due);
    loop->first_due_ms = CLOCK_NEVER;
    for (Link *link = loop->timers.next; link != &loop->timers;) {
        Timer *timer = (Timer *)link;
        link = link->next;
        if (timer->due_ms <= now_ms) {
            link_leave(&timer->link);
            ring_append(&due, &timer->link);
        } else if (timer->due_ms < loop->first_due_ms) {
            loop->first_due_ms = timer->due_ms;
        }
    }
    for (Timer *timer; (timer = ring_take(&due)) != NULL;)
        timer->callback.call(timer->callback.context);
}

static int sleep_ms(const Loop *loop)
{
    if (loop->first_due_ms == CLOCK_NEVER)
        return -1;
    int64_t left_ms = loop->first_due_ms - clock_monotonic_ms();
    return left_ms < 0 ? 0 : left_ms > LONGEST_SLEEP_MS ? LONGEST_SLEEP_MS : (int)left_ms;
}

static void silence_bell(void *context, uint32_t events)
{
    (void)events;
    eventfd_t rings;
    CHECK(eventfd_read(((Loop *)context)->bell.descriptor, &rings) == 0);
}

/* From here on, functions are called with the lock held, and give it up around callbacks. */

static bool can_start_in(const Loop *loop, Lane lane)
{
    const JobQueue *queue = &loop->lanes[lane];
    return !ring_is_empty(&queue->jobs) && queue->running_count < loop->most_jobs;
}

static bool can_start_job(const Loop *loop)
{
    return can_start_in(loop, LANE_PEER) || can_start_in(loop, LANE_ORDINARY);
}

static void poll_descriptors(Loop *loop)
{
    bool may_sleep = ring_is_empty(&loop->notices) && !can_start_job(loop) && !loop->is_stopping;
    loop->leader_is_asleep = may_sleep;
    monitor_unlock(&loop->monitor);
    int count =
        epoll_wait(loop->epoll, loop->events, EVENTS_PER_TURN, may_sleep ? sleep_ms(loop) : 0);
    CHECK(count >= 0 || errno == EINTR);
    monitor_lock(&loop->monitor);
    loop->leader_is_asleep = false;
    monitor_unlock(&loop->monitor);

    loop->event_count = count;
    for (int i = 0; i < count; i++) {
        Watch *watch = loop->events[i].data.ptr;
        if (watch != NULL)
            watch->ready(watch->context, loop->events[i].events);
    }
    loop->event_count = 0;
    fire_timers(loop);
    monitor_lock(&loop->monitor);
}

/* Those that are posted meanwhile wait for the next call, so that none can hog the loop. */
static void deliver_notices(Loop *loop)
{
    Notice last = {0};
    ring_append(&loop->notices, &last.link);
    for (Notice *notice; (notice = ring_take(&loop->notices)) != &last;) {
        monitor_unlock(&loop->monitor);
        notice->callback.call(notice->callback.context);
        monitor_lock(&loop->monitor);
    }
}

/* Threads */

static void run_job(Loop *loop)
{
    JobQueue *queue = &loop->lanes[can_start_in(loop, LANE_PEER) ? LANE_PEER : LANE_ORDINARY];
    Job *job = ring_take(&queue->jobs);
    loop->queued_count--;
    queue->running_count++;
    loop->running_count++;
    monitor_unlock(&loop->monitor);
    job->work.call(job->work.context);
    monitor_lock(&loop->monitor);
    queue->running_count--;
    loop->running_count--;
    loop->any_job_finished = true;
    post_locked(loop, &job->finished);
}

/* Zero cancels it. */
static void set_alarm(Loop *loop, long delay_ns)
{
    struct itimerspec setting = {.it_value.tv_nsec = delay_ns};
    CHECK(timerfd_settime(loop->alarm, 0, &setting, NULL) == 0);
    loop->any_job_finished = false;
}

/* False if another thread has been given the lead meanwhile. */
static bool run_jobs_as_leader(Loop *loop)
{
    uint64_t term = loop->term;
    loop->leader_is_away = true;
    set_alarm(loop, PATIENCE_NS);
    while (loop->term == term && can_start_job(loop))
        run_job(loop);
    if (loop->term != term)
        return false;
    loop->leader_is_away = false;
    set_alarm(loop, 0);
    return true;
}

static void lead(Loop *loop)
{
    loop->has_leader = true;
    while (!loop->is_stopping) {
        deliver_notices(loop); /* Jobs that have finished, */
        deliver_notices(loop); /* and the writes that they ask for, gathered by connection. */
        poll_descriptors(loop);
        if (can_start_job(loop) && !run_jobs_as_leader(loop))
            return;
    }
}

/* False if the thread has not been needed for long. */
static bool await_need(Loop *loop)
{
    loop->spare_count++;
    bool is_woken = monitor_wait(&loop->monitor, clock_monotonic_ms() + SPARE_THREAD_MS);
    loop->spare_count--;
    return is_woken || !loop->has_leader || can_start_job(loop);
}

static void *serve(void *context)
{
    Loop *loop = context;
    thread_prefer_latency();
    monitor_lock(&loop->monitor);
    while (!loop->is_stopping) {
        if (!loop->has_leader)
            lead(loop);
        else if (can_start_job(loop))
            run_job(loop);
        else if (!await_need(loop))
            break;
    }
    bool has_predecessor = loop->has_retired;
    pthread_t predecessor = loop->retired;
    loop->has_retired = true;
    loop->retired = pthread_self();
    if (--loop->thread_count == 0)
        monitor_wake_all(&loop->monitor);
    monitor_unlock(&loop->monitor);
    if (has_predecessor)
        thread_join(predecessor);
    return NULL;
}

static Status add_thread(Loop *loop, Error *err)
{
    pthread_t thread;
    TRY(thread_start(&thread, "http", serve, loop, err));
    loop->thread_count++;
    return STATUS_OK;
}

/* One thread is enough to take the lead. But if no job finishes, those in the queue probably block
 * too, and the threads are doubled so that a burst of them is soon out of the way. */
static void replace_leader(Loop *loop)
{
    loop->term++;
    loop->has_leader = false;
    loop->leader_is_away = false;
    size_t stuck_count = loop->any_job_finished ? 1 : loop->running_count;
    for (size_t i = 0; i == 0 || (i < stuck_count && i < loop->queued_count); i++) {
        Error err;
        if (i < loop->spare_count)
            monitor_wake_one(&loop->monitor);
        else if (loop->thread_count <= LANE_COUNT * loop->most_jobs &&
                 add_thread(loop, &err) != STATUS_OK)
            LOG_WARNING("requests must wait for a thread: %s", err.message);
    }
}

static void *oversee(void *context)
{
    Loop *loop = context;
    for (bool is_stopping = false; !is_stopping;) {
        uint64_t expiries;
        CHECK(read(loop->alarm, &expiries, sizeof expiries) > 0 || errno == EINTR);
        monitor_lock(&loop->monitor);
        is_stopping = loop->is_stopping;
        if (loop->leader_is_away && !is_stopping)
            replace_leader(loop);
        monitor_unlock(&loop->monitor);
    }
    return NULL;
}

static void free_loop(Loop *loop)
{
    int descriptors[] = {loop->epoll, loop->bell.descriptor, loop->alarm};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
    monitor_destroy(&loop->monitor);
    free(loop);
}

static Status start_overseer(Loop *loop, Error *err)
{
    loop->epoll = epoll_create1(EPOLL_CLOEXEC);
    loop->bell = (Watch){eventfd(0, EFD_CLOEXEC), silence_bell, loop};
    loop->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (loop->epoll < 0 || loop->bell.descriptor < 0 || loop->alarm < 0 ||
        !loop_watch(loop, &loop->bell, EPOLLIN))
        return error_set(err, ERROR_INTERNAL, "cannot make an event loop: %s", strerror(errno));
    return thread_start(&loop->overseer, "http-overseer", oversee, loop, err);
}

Status loop_start(size_t most_jobs, Loop **started, Error *err)
{
    Loop *loop = MEMORY_NEW(Loop);
    loop->most_jobs = most_jobs;
    loop->first_due_ms = CLOCK_NEVER;
    ring_init(&loop->timers);
    ring_init(&loop->notices);
    for (size_t i = 0; i < LANE_COUNT; i++)
        ring_init(&loop->lanes[i].jobs);
    monitor_init(&loop->monitor);
    if (start_overseer(loop, err) != STATUS_OK) {
        free_loop(loop);
        return STATUS_ERROR;
    }
    monitor_lock(&loop->monitor);
    Status status = add_thread(loop, err);
    monitor_unlock(&loop->monitor);
    if (status == STATUS_OK)
        *started = loop;
    else
        loop_stop(loop);
    return status;
}

void loop_stop(Loop *loop)
{
    monitor_lock(&loop->monitor);
    loop->is_stopping = true;
    rouse_leader(loop);
    monitor_wake_all(&loop->monitor);
    while (loop->thread_count > 0)
        monitor_wait(&loop->monitor, CLOCK_NEVER);
    set_alarm(loop, 1);
    monitor_unlock(&loop->monitor);
    if (loop->has_retired)
        thread_join(loop->retired);
    thread_join(loop->overseer);
    free_loop(loop);
}
