/* input.h: one partition that a task reads, as a sequence of rows. It decodes one row ahead, the
 * head, so that the task can merge its inputs by timestamp.
 *
 * Threading: the task's worker. */
#pragma once

#include "runtime/formats/record_codec.h"
#include "runtime/task/dead_letters.h"
#include "runtime/task/senders.h"
#include "runtime/topology.h"

#define INPUT_NO_END INT64_MAX

typedef struct Input {
    const StageInput *layout;
    int32_t partition;
    Operator *first_operator;
    LogReader *reader;
    int64_t end_offset;

    /* All before this place has gone through the operators. LOG_NO_OFFSET while unknown. */
    int64_t offset;
    uint64_t pack_entries;

    LogFetch fetch;
    size_t fetch_index; /* Of the record in hand. */
    bool starved;       /* A fetch came back empty in this turn. */

    bool has_head;
    Row head;
    Value *columns;
    Arena scratch;
    PackEntry head_entry; /* Has the head's origin, whichever kind of topic it is from. */

    RecordCodec *codec; /* For a source; NULL for a repartition topic. */
    bool in_pack;
    PackReader pack;
    Senders senders;
} Input;

/* The caller then sets the operator, the reader and where to start and end. */
void input_init(Input *input, const StageInput *layout, int32_t partition);
void input_free(Input *input);

/* Tries to get a head. It may return without one having made progress, since it stops at a mark and
 * at a bad record; `starved` tells when there is no point in calling again. */
Status input_load(Input *input, DeadLetters *dead_letters, Error *err);

/* Call just before the head goes to the operators, and just after. */
void input_take_head(Input *input);
void input_finish_head(Input *input);

static inline bool input_finished(const Input *input)
{
    return input->offset >= input->end_offset;
}

/* Whether the partition is known to hold nothing more at present. */
static inline bool input_drained(const Input *input)
{
    return input_finished(input) ||
           (!input->has_head && input->fetch_index == input->fetch.count && input->fetch.at_end);
}

/* The least stream times of the tasks that feed it. A source sets no limit. */
static inline SendersSummary input_senders(const Input *input)
{
    if (!input->layout->has_marks)
        return (SendersSummary){STREAM_TIME_UNLIMITED, STREAM_TIME_UNLIMITED};
    return senders_summary(&input->senders);
}
