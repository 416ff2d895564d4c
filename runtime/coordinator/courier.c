#include "runtime/coordinator/courier.h"

/* These two are called with the desk's monitor held. */

static void post_marks(LetterDesk *desk, const Assignment *assignment, const Topology *topology)
{
    ReplayProgress *progress = &desk->progress;
    replay_progress_free(progress);
    for (size_t i = 0; i < topology->stage_count; i++)
        VECTOR_PUSH(&progress->task_counts, topology->stages[i].task_count);
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        const Task *task = assignment->tasks.items[i];
        replay_progress_add(progress, task->stage, task->partition, &task->replayer.marks);
    }
}

static void hand_out(LetterDesk *desk, Assignment *assignment)
{
    /* It leaves out the letters of the tasks that were then on other servers. */
    if (desk->delivery->assignment_number != desk->progress.assignment_number) {
        desk->state = DELIVERY_INTERRUPTED;
        return;
    }
    desk->state = DELIVERY_UNDER_WAY;
    for (size_t i = 0; i < assignment->tasks.count; i++)
        atomic_store(&assignment->tasks.items[i]->replayer.delivery, desk->delivery);
    assignment_wake_tasks(assignment);
}

void courier_announce(LetterDesk *desk, const Assignment *assignment, const Topology *topology)
{
    monitor_lock(&desk->monitor);
    post_marks(desk, assignment, topology);
    desk->progress.assignment_number++;
    monitor_wake_all(&desk->monitor);
    monitor_unlock(&desk->monitor);
}

/* A task lets go as it seals, and no commit is in progress, so what it sealed is committed. */
static bool all_let_go(const Assignment *assignment)
{
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        if (atomic_load(&assignment->tasks.items[i]->replayer.delivery) != NULL)
            return false;
    }
    return true;
}

void courier_step(LetterDesk *desk, Assignment *assignment, const TaskEnvironment *environment)
{
    if (desk->state == DELIVERY_NONE)
        return;
    if (desk->state == DELIVERY_WAITING) /* Raising a limit may be how the user mended things. */
        size_limits_refresh(environment->limits, environment->runtime->log);
    monitor_lock(&desk->monitor);
    if (desk->state == DELIVERY_WAITING)
        hand_out(desk, assignment);
    if (desk->state == DELIVERY_UNDER_WAY && all_let_go(assignment)) {
        post_marks(desk, assignment, environment->topology);
        desk->state = DELIVERY_COMMITTED;
    }
    monitor_wake_all(&desk->monitor);
    monitor_unlock(&desk->monitor);
}

void courier_interrupt(LetterDesk *desk)
{
    monitor_lock(&desk->monitor);
    if (desk->state == DELIVERY_UNDER_WAY)
        desk->state = DELIVERY_INTERRUPTED;
    monitor_wake_all(&desk->monitor);
    monitor_unlock(&desk->monitor);
}
