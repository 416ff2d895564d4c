/* senders.h: what a task knows of the upstream tasks that write its partition of a repartition
 * topic. A sender that has not been heard from counts as behind, at no time at all, so nothing
 * needs to be stored: after a restart the task waits until each has reported again.
 *
 * A zeroed Senders has heard from nobody. */
#pragma once

#include "runtime/pack.h"

typedef struct Sender {
    Pace pace;
    int64_t stream_time_ms;
} Sender;

/* The least stream times among some senders; STREAM_TIME_UNLIMITED where there is none. */
typedef struct SendersSummary {
    int64_t active_ms; /* Of those that are not idle. */
    int64_t behind_ms; /* Of those that have a backlog. */
} SendersSummary;

typedef struct Senders {
    Sender *all;
    size_t count;
    Sender *current;       /* Wrote the pack in hand. */
    SendersSummary others; /* Fixed while that pack is read. */
} Senders;

void senders_free(Senders *senders);
void senders_begin_pack(Senders *senders, PackSender sender);

/* Takes in a row or a mark of the current pack. */
void senders_hear(Senders *senders, const PackEntry *entry);

/* Whether each has said that it sends no more. */
bool senders_finished(const Senders *senders);

SendersSummary senders_summary(const Senders *senders);
