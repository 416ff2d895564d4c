#include "runtime/task/senders.h"

void senders_free(Senders *senders)
{
    free(senders->all);
}

static SendersSummary with_sender(SendersSummary summary, const Sender *sender)
{
    if (sender->pace < PACE_IDLE && sender->stream_time_ms < summary.active_ms)
        summary.active_ms = sender->stream_time_ms;
    if (sender->pace == PACE_BEHIND && sender->stream_time_ms < summary.behind_ms)
        summary.behind_ms = sender->stream_time_ms;
    return summary;
}

void senders_begin_pack(Senders *senders, PackSender sender)
{
    if ((size_t)sender.task_count == senders->count &&
        senders->current == &senders->all[sender.partition])
        return;
    /* The count rises when partitions are added to the source. */
    if ((size_t)sender.task_count > senders->count) {
        senders->all = memory_resize(senders->all, (size_t)sender.task_count, sizeof(Sender));
        while (senders->count < (size_t)sender.task_count)
            senders->all[senders->count++] = (Sender){PACE_BEHIND, STREAM_TIME_NONE};
    }
    /* It falls when a topic that a pattern matched is deleted. */
    for (size_t i = (size_t)sender.task_count; i < senders->count; i++)
        senders->all[i].pace = PACE_FINISHED;
    senders->current = &senders->all[sender.partition];
    senders->others = (SendersSummary){STREAM_TIME_UNLIMITED, STREAM_TIME_UNLIMITED};
    for (size_t i = 0; i < senders->count; i++) {
        if (&senders->all[i] != senders->current)
            senders->others = with_sender(senders->others, &senders->all[i]);
    }
}

void senders_hear(Senders *senders, const PackEntry *entry)
{
    Sender *sender = senders->current;
    sender->stream_time_ms = entry->stream_time_ms;
    if (entry->is_mark)
        sender->pace = entry->pace;
    else if (sender->pace >= PACE_IDLE)
        sender->pace = PACE_CAUGHT_UP;
}

bool senders_finished(const Senders *senders)
{
    for (size_t i = 0; i < senders->count; i++) {
        if (senders->all[i].pace != PACE_FINISHED)
            return false;
    }
    return senders->count > 0;
}

SendersSummary senders_summary(const Senders *senders)
{
    if (senders->current == NULL)
        return (SendersSummary){STREAM_TIME_NONE, STREAM_TIME_NONE};
    return with_sender(senders->others, senders->current);
}
