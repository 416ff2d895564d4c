/* input.h: one partition that a task reads, as a sequence of rows. It decodes one row ahead, the
 * head, so that the task can merge its inputs by timestamp.
 *
 * Threading: the task's worker. */
#pragma once

#include "runtime/formats/record_codec.h"
#include "runtime/task/lanes.h"
#include "runtime/task/scout.h"
#include "runtime/task/verdict.h"
#include "runtime/topology.h"
#include "storage/log/session.h"

typedef struct Input {
    const StageInput *layout;
    int32_t partition;
    Operator *first_operator;
    LogReader *reader;
    int64_t first_offset; /* Records before it are passed over. */
    int64_t end_offset;

    /* All before this place has gone to the operators or the lanes. LOG_NO_OFFSET if unknown. */
    int64_t offset;
    uint64_t pack_entries;

    LogFetch fetch;
    size_t fetch_index; /* Of the record in hand. */
    int64_t retries;    /* That the record or row in hand has had. */
    bool starved;       /* A fetch came back empty in this turn, or the task went on hold. */

    bool has_head;
    Row head;
    int64_t head_order_ms; /* Its place in the merge: usually its timestamp. */
    Value *columns;
    RecordHeaders headers; /* Of a source's record. A repartition does not carry them. */
    Arena scratch;
    PackEntry head_entry; /* Has the head's origin, whichever kind of topic it is from. */

    Value topic;        /* For ROWTOPIC; NULL unless the query reads that. */
    RecordCodec *codec; /* For a source; NULL for a repartition topic. */
    size_t first_pseudocolumn;
    bool has_header_columns; /* And they are needed. */
    bool in_pack;
    PackLayout pack_layout;
    PackReader pack;
    Scout scout;
    Senders senders;
    Lanes *lanes; /* If a join needs the repartitioned rows in time order. */
} Input;

/* Where an input starts and ends. */
typedef struct InputSpan {
    const StageInput *layout;
    int32_t partition;
    int64_t offset;
    int64_t first_offset;
    int64_t end_offset;
    Bookmark bookmark;
} InputSpan;

/* `is_joined` if the stage has other inputs. `directory` is borrowed, for temporary files. The
 * caller then sets the operator and the reader, and may move only a source's Input. */
void input_init(Input *input, const InputSpan *span, bool is_joined, const char *directory,
                SchemaCache *schemas);
void input_free(Input *input);

/* Tries to get a head. It may return without one having made progress, since it stops at a mark and
 * at a bad record; `starved` tells when there is no point in calling again. */
Status input_load(Input *input, Judge *judge, Error *err);

/* Makes a row of one of the source's records, wherever that came from. */
Status input_decode(const Input *input, const LogRecord *record, RecordHeaders *headers,
                    Arena *scratch, Value *columns, Row *row, Error *err);

/* The head, or the record in hand if that did not decode. */
Suspect input_suspect(Input *input);

/* Call just before the head goes to the operators, and just after. */
void input_take_head(Input *input);
void input_finish_head(Input *input);

/* Where reading would resume after a commit at this moment. */
int64_t input_resume_offset(const Input *input);

/* Adds its places to a bookmark that has the rest, and prints it. */
void input_print_bookmark(const Input *input, Bookmark bookmark, Buffer *out);

/* Of the record in hand. Use it before the Input next moves in memory. */
static inline RecordHeaders *input_headers(Input *input)
{
    input->headers.arena = &input->scratch;
    return &input->headers;
}

static inline bool input_finished(const Input *input)
{
    return input->offset >= input->end_offset;
}

/* Whether the partition is known to hold nothing more at present. */
static inline bool input_drained(const Input *input)
{
    return input_finished(input) ||
           (!input->has_head && input->fetch_index == input->fetch.count && input->fetch.at_end &&
            input_resume_offset(input) == input->offset);
}

/* The least stream times of the tasks that feed it. A source sets no limit. */
static inline SendersSummary input_senders(const Input *input)
{
    if (!input->layout->has_marks)
        return (SendersSummary){STREAM_TIME_UNLIMITED, STREAM_TIME_UNLIMITED};
    return senders_summary(&input->senders);
}
