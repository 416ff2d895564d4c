#include "runtime/task/lanes.h"

#include "runtime/task/spool.h"

typedef struct Lane {
    Spool queue;
    Buffer pack;
    PackReader reader;
    bool in_pack;
    bool has_head;
    LaneHead head; /* Without one, `order_ms` is still how far the lane has come. */
    Pace pace;
    Value *columns;
    Arena scratch;
} Lane;

struct Lanes {
    PackLayout layout;
    Senders *senders;
    const char *directory;
    Lane *all;
    PackPlace *places; /* For each lane, the first entry that is not finished. */
    size_t count;
    size_t sender_count; /* As the latest pack has it. Lanes beyond that are not waited for. */
    Lane *chosen;
    /* No other lane has, or may yet get, a row before this. It holds while there is a `chosen`. */
    int64_t chosen_until_ms;
};

static void widen(Lanes *lanes, size_t count)
{
    if (count <= lanes->count)
        return;
    lanes->all = memory_resize(lanes->all, count, sizeof(Lane));
    lanes->places = memory_resize(lanes->places, count, sizeof(PackPlace));
    for (; lanes->count < count; lanes->count++) {
        lanes->places[lanes->count] = (PackPlace){0};
        lanes->all[lanes->count] = (Lane){
            .queue = {.directory = lanes->directory},
            .head = {.order_ms = STREAM_TIME_NONE},
            .pace = PACE_BEHIND,
            .columns = MEMORY_ARRAY(Value, pack_layout_width(&lanes->layout)),
        };
    }
}

Lanes *lanes_new(PackLayout layout, Senders *senders, const char *directory,
                 const PackPlace *places, size_t place_count)
{
    Lanes *lanes = MEMORY_NEW(Lanes);
    *lanes = (Lanes){.layout = layout, .senders = senders, .directory = directory};
    widen(lanes, place_count);
    lanes->sender_count = place_count;
    for (size_t i = 0; i < place_count; i++)
        lanes->places[i] = places[i];
    return lanes;
}

void lanes_free(Lanes *lanes)
{
    for (size_t i = 0; i < lanes->count; i++) {
        spool_free(&lanes->all[i].queue);
        buffer_free(&lanes->all[i].pack);
        arena_free(&lanes->all[i].scratch);
        free(lanes->all[i].columns);
    }
    free(lanes->all);
    free(lanes->places);
    free(lanes);
}

static Status read_entry(const Lanes *lanes, Lane *lane, Error *err)
{
    arena_reset(&lane->scratch);
    return pack_read(&lane->reader, &lanes->layout, &lane->scratch, &lane->head.entry,
                     lane->columns, &lane->head.row, err);
}

/* The last commit may have fallen inside this pack. */
static Status enter_next_pack(const Lanes *lanes, Lane *lane, PackPlace *place, Error *err)
{
    int64_t offset;
    TRY(spool_take(&lane->queue, &offset, &lane->pack, err));
    TRY(pack_open(&lane->reader, buffer_bytes(&lane->pack), err));
    if (offset != place->offset)
        *place = (PackPlace){.offset = offset};
    for (uint64_t i = 0; i < place->entries && lane->reader.rest.length > 0; i++)
        TRY(read_entry(lanes, lane, err));
    lane->in_pack = true;
    return STATUS_OK;
}

static void hear_entry(Lanes *lanes, Lane *lane)
{
    LaneHead *head = &lane->head;
    senders_begin_pack(lanes->senders, lane->reader.sender);
    senders_hear(lanes->senders, &head->entry);
    if (head->entry.stream_time_ms > head->order_ms)
        head->order_ms = head->entry.stream_time_ms;
    if (head->entry.is_mark)
        lane->pace = head->entry.pace;
    else if (head->row.timestamp_ms > head->order_ms)
        head->order_ms = head->row.timestamp_ms;
}

/* Reads on, through marks, until the lane has a head or is empty. */
static Status advance(Lanes *lanes, size_t index, Error *err)
{
    Lane *lane = &lanes->all[index];
    PackPlace *place = &lanes->places[index];
    while (!lane->has_head && (lane->in_pack || !spool_is_empty(&lane->queue))) {
        if (!lane->in_pack) {
            TRY(enter_next_pack(lanes, lane, place, err));
        } else if (lane->reader.rest.length == 0) {
            *place = (PackPlace){.offset = place->offset + 1};
            lane->in_pack = false;
        } else {
            TRY(read_entry(lanes, lane, err));
            hear_entry(lanes, lane);
            lane->has_head = !lane->head.entry.is_mark;
            place->entries += lane->head.entry.is_mark;
        }
    }
    return STATUS_OK;
}

Status lanes_add(Lanes *lanes, const LogRecord *record, Error *err)
{
    PackReader reader;
    TRY(pack_open(&reader, record->value, err));
    /* Beyond the limit senders share lanes, and their order is again left to chance. */
    size_t sender_count = (size_t)reader.sender.task_count;
    widen(lanes, sender_count < BOOKMARK_MOST_PLACES ? sender_count : BOOKMARK_MOST_PLACES);
    lanes->sender_count = sender_count;
    lanes->chosen = NULL;
    size_t index = (size_t)reader.sender.partition % BOOKMARK_MOST_PLACES;
    if (record->offset < lanes->places[index].offset)
        return STATUS_OK;
    TRY(spool_add(&lanes->all[index].queue, record->offset, record->value, err));
    return advance(lanes, index, err);
}

static Status choose_lane(Lanes *lanes, Error *err)
{
    Lane *earliest = NULL;
    int64_t awaited_ms = STREAM_TIME_UNLIMITED;
    int64_t runner_up_ms = STREAM_TIME_UNLIMITED;
    for (size_t i = 0; i < lanes->count; i++) {
        Lane *lane = &lanes->all[i];
        TRY(advance(lanes, i, err));
        int64_t order_ms = lane->head.order_ms;
        if (!lane->has_head) {
            if (lane->pace == PACE_BEHIND && i < lanes->sender_count && order_ms < awaited_ms)
                awaited_ms = order_ms;
        } else if (earliest == NULL || order_ms < earliest->head.order_ms) {
            runner_up_ms = earliest != NULL ? earliest->head.order_ms : runner_up_ms;
            earliest = lane;
        } else if (order_ms < runner_up_ms) {
            runner_up_ms = order_ms;
        }
    }
    lanes->chosen = earliest != NULL && earliest->head.order_ms <= awaited_ms ? earliest : NULL;
    lanes->chosen_until_ms = runner_up_ms < awaited_ms ? runner_up_ms : awaited_ms;
    return STATUS_OK;
}

Status lanes_find_head(Lanes *lanes, const LaneHead **head, Error *err)
{
    Lane *last = lanes->chosen;
    if (last != NULL)
        TRY(advance(lanes, (size_t)(last - lanes->all), err));
    if (last == NULL || !last->has_head || last->head.order_ms >= lanes->chosen_until_ms)
        TRY(choose_lane(lanes, err));
    *head = lanes->chosen != NULL ? &lanes->chosen->head : NULL;
    return STATUS_OK;
}

void lanes_finish_head(Lanes *lanes)
{
    lanes->chosen->has_head = false;
    lanes->places[lanes->chosen - lanes->all].entries++;
}

int64_t lanes_head_offset(const Lanes *lanes)
{
    return lanes->places[lanes->chosen - lanes->all].offset;
}

int64_t lanes_oldest_offset(const Lanes *lanes)
{
    int64_t oldest = INT64_MAX;
    for (size_t i = 0; i < lanes->count; i++) {
        if (lanes->all[i].in_pack && lanes->places[i].offset < oldest)
            oldest = lanes->places[i].offset;
    }
    return oldest;
}

const PackPlace *lanes_places(const Lanes *lanes, size_t *count)
{
    *count = lanes->count;
    return lanes->places;
}
