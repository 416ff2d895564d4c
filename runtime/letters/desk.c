#include "runtime/letters/desk.h"

void letter_desk_init(LetterDesk *desk)
{
    monitor_init(&desk->monitor);
}

void letter_desk_destroy(LetterDesk *desk)
{
    replay_progress_free(&desk->progress);
    monitor_destroy(&desk->monitor);
}

void replay_progress_add(ReplayProgress *progress, const Stage *stage, int32_t partition,
                         const ReplayMarks *marks)
{
    TaskMarks task = {.stage = stage, .partition = partition};
    replay_marks_merge(&task.marks, marks->items, marks->count);
    VECTOR_PUSH(&progress->tasks, task);
}

ReplayProgress replay_progress_copy(const ReplayProgress *progress)
{
    ReplayProgress copy = {.assignment_number = progress->assignment_number};
    for (size_t i = 0; i < progress->task_counts.count; i++)
        VECTOR_PUSH(&copy.task_counts, progress->task_counts.items[i]);
    for (size_t i = 0; i < progress->tasks.count; i++) {
        const TaskMarks *task = &progress->tasks.items[i];
        replay_progress_add(&copy, task->stage, task->partition, &task->marks);
    }
    return copy;
}

void replay_progress_free(ReplayProgress *progress)
{
    for (size_t i = 0; i < progress->tasks.count; i++)
        VECTOR_FREE(&progress->tasks.items[i].marks);
    VECTOR_FREE(&progress->tasks);
    VECTOR_FREE(&progress->task_counts);
}

const ReplayMarks *replay_progress_find(const ReplayProgress *progress,
                                        const LetterAddress *address)
{
    for (size_t i = 0; i < progress->tasks.count; i++) {
        const TaskMarks *task = &progress->tasks.items[i];
        if (task->stage == address->stage && task->partition == address->task)
            return &task->marks;
    }
    return NULL;
}
