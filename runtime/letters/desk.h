/* desk.h: where a statement leaves dead letters for a query's coordinator to hand to its tasks, and
 * where the coordinator posts how far those tasks have replayed.
 *
 * Threading: any thread. One statement at a time occupies the desk. */
#pragma once

#include <stdatomic.h>

#include "base/thread.h"
#include "runtime/letters/address.h"
#include "runtime/letters/marks.h"

typedef struct AddressedLetter {
    Letter letter;
    int64_t offset; /* In the topic of letters. */
    LetterAddress address;
} AddressedLetter;

/* A stretch of one partition of letters. Every task sees all of it, and takes what is its own. */
typedef struct Delivery {
    uint64_t assignment_number; /* Of the tasks that it was gathered for. */
    LetterPartition from;
    int64_t next_offset; /* Where the stretch ends. */
    VECTOR(AddressedLetter) letters;
    /* Counted by the tasks. */
    _Atomic uint64_t taken;
    _Atomic uint64_t returned;
    _Atomic uint64_t late;
} Delivery;

typedef enum DeliveryState {
    DELIVERY_NONE,
    DELIVERY_WAITING,     /* For the coordinator. Until then the statement may take it back. */
    DELIVERY_UNDER_WAY,   /* The tasks are borrowing it. */
    DELIVERY_COMMITTED,   /* They have let go of it, */
    DELIVERY_INTERRUPTED, /* or were stopped first. */
} DeliveryState;

typedef struct TaskMarks {
    const Stage *stage;
    int32_t partition;
    ReplayMarks marks;
} TaskMarks;

/* What the tasks on this server have committed. Zeroed is empty. */
typedef struct ReplayProgress {
    uint64_t assignment_number;
    VECTOR(int32_t) task_counts; /* For each stage, on all servers; none before an assignment. */
    VECTOR(TaskMarks) tasks;
} ReplayProgress;

typedef struct LetterDesk {
    Monitor monitor; /* Guards the rest; woken when any of it changes. */
    bool occupied;
    Delivery *delivery;
    _Atomic DeliveryState state; /* May be read without the monitor. */
    ReplayProgress progress;
} LetterDesk;

void letter_desk_init(LetterDesk *desk);
void letter_desk_destroy(LetterDesk *desk);

/* Copies the marks. */
void replay_progress_add(ReplayProgress *progress, const Stage *stage, int32_t partition,
                         const ReplayMarks *marks);
ReplayProgress replay_progress_copy(const ReplayProgress *progress);
void replay_progress_free(ReplayProgress *progress);

/* NULL if the task is on another server. */
const ReplayMarks *replay_progress_find(const ReplayProgress *progress,
                                        const LetterAddress *address);
