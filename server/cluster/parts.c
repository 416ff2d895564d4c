#include "server/cluster/parts.h"

#include "runtime/formats/binary.h"
#include "server/cluster/frames.h"
#include "server/cluster/share_request.h"

static Status misunderstood(const Part *part, Error *err)
{
    return error_set(err, ERROR_UNAVAILABLE, "the reply from %s is cut short, or is not weir's",
                     part->url);
}

/* The frame is borrowed until the next is read. */
static Status next_frame(Part *part, Frame *frame, Error *err)
{
    for (bool ended = false; !ended;) {
        Bytes input = peer_call_input(part->call);
        Bytes rest = input;
        if (frame_read(&rest, frame)) {
            peer_call_consume(part->call, input.length - rest.length);
            return STATUS_OK;
        }
        TRY(peer_call_await(part->call, &ended, err));
    }
    return misunderstood(part, err);
}

Status part_read_claim(Part *part, PullShare *share, Error *err)
{
    Frame frame;
    TRY(next_frame(part, &frame, err));
    if ((frame.kind != FRAME_UNMET && frame.kind != FRAME_UNMET_YET) ||
        !share_follow_partitions(frame.content, &share->claim))
        return misunderstood(part, err);
    share->expects_more |= frame.kind == FRAME_UNMET_YET;
    return STATUS_OK;
}

static bool take_rows(Bytes rows, Schema schema, const RowReceiver *receiver)
{
    Arena arena = {0};
    Value *columns = ARENA_ARRAY(&arena, Value, schema.count);
    bool is_whole = true;
    while (is_whole && rows.length > 0) {
        rows = bytes_after(rows, 1);
        is_whole = binary_row_decode(&rows, schema, &arena, columns);
        if (is_whole)
            receiver->row(receiver->context, columns, false);
    }
    arena_free(&arena);
    return is_whole;
}

static Status next_of_call(Part *part, Schema schema, const RowReceiver *receiver, bool *done,
                           Error *err)
{
    Frame frame;
    TRY(next_frame(part, &frame, err));
    if (frame.kind == FRAME_FAILURE)
        return error_set(err, ERROR_UNAVAILABLE, "the server at %s failed: %.*s", part->url,
                         (int)frame.content.length, frame.content.data);
    /* A connection is kept only if its reply was read to the end. */
    if (frame.kind == FRAME_END)
        TRY(peer_call_await(part->call, done, err));
    if (*done || (frame.kind == FRAME_ROWS && take_rows(frame.content, schema, receiver)))
        return STATUS_OK;
    return misunderstood(part, err);
}

Status part_next(Part *part, Result *result, const RowReceiver *receiver, Error *err)
{
    bool done = false;
    int64_t row_count = result->row_count;
    TRY(part->pull != NULL ? pull_next(part->pull, receiver, &done, err)
                           : next_of_call(part, result_schema(result), receiver, &done, err));
    if (result->row_count > row_count)
        result->owner_url = part->url;
    if (done)
        part_close(part);
    return STATUS_OK;
}

void part_close(Part *part)
{
    if (part->pull != NULL)
        pull_close(part->pull);
    if (part->call != NULL)
        peer_call_close(part->call);
    part->pull = NULL;
    part->call = NULL;
}
