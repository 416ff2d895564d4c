#include "runtime/task/input.h"

#include <inttypes.h>

static void init_source(Input *input, SchemaCache *schemas)
{
    const PlanNode *node = input->layout->node;
    input->codec = record_codec_new_reader(node->source.source, input->layout->needed, schemas);
    input->has_header_columns = record_codec_needs_headers(input->codec);
    input->first_pseudocolumn = node->source.source->schema.count;
    if (plan_source_has_topic_column(node))
        input->topic = value_from_bytes(bytes_of(input->layout->topic));
}

void input_init(Input *input, const InputSpan *span, bool is_joined, const char *directory,
                SchemaCache *schemas)
{
    const StageInput *layout = span->layout;
    const PlanNode *node = layout->node;
    const Bookmark *bookmark = &span->bookmark;
    *input = (Input){
        .layout = layout,
        .partition = span->partition,
        .first_offset = span->first_offset,
        .end_offset = span->end_offset,
        .offset = span->offset,
        .fetch = {.next_offset = LOG_NO_OFFSET},
        .head_entry = {.origin = {.source = (uint32_t)layout->source,
                                  .partition = span->partition}},
    };
    size_t width = node->schema.count;
    if (node->kind == PLAN_REPARTITION) {
        input->pack_layout = pack_layout_of(node);
        width = pack_layout_width(&input->pack_layout);
    }
    input->columns = MEMORY_ARRAY(Value, width);
    if (node->kind == PLAN_SOURCE)
        init_source(input, schemas);
    else if (is_joined && !node->is_table)
        input->lanes = lanes_new(input->pack_layout, &input->senders, directory, bookmark->places,
                                 bookmark->place_count);
    else if (bookmark->place_count > 0)
        input->pack_entries = bookmark->places[0].entries;
}

void input_free(Input *input)
{
    if (input->codec != NULL)
        record_codec_free(input->codec);
    if (input->lanes != NULL)
        lanes_free(input->lanes);
    senders_free(&input->senders);
    scout_free(&input->scout);
    arena_free(&input->scratch);
    free(input->columns);
}

/* The offset can jump past transaction markers and compacted records. */
static void move_to(Input *input, int64_t offset)
{
    if (offset != input->offset && offset != LOG_NO_OFFSET) {
        input->offset = offset;
        input->pack_entries = 0;
    }
}

static void finish_record(Input *input)
{
    input->fetch_index++;
    bool was_last = input->fetch_index == input->fetch.count;
    move_to(input,
            was_last ? input->fetch.next_offset : input->fetch.records[input->fetch_index].offset);
}

static Status fetch_more(Input *input, Error *err)
{
    TRY(log_reader_fetch(input->reader, &input->fetch, err));
    input->fetch_index = 0;
    input->starved = input->fetch.count == 0;
    move_to(input, input->starved ? input->fetch.next_offset : input->fetch.records[0].offset);
    while (input->fetch_index < input->fetch.count && input->offset < input->first_offset)
        finish_record(input);
    return STATUS_OK;
}

static inline Status decode(const Input *input, const LogRecord *record, RecordHeaders *headers,
                            Arena *scratch, Value *columns, Row *row, Error *err)
{
    TRY(record_decode(input->codec, record, scratch, columns, row, err));
    if (input->has_header_columns && !row->no_value) {
        TRY(record_headers_parse(headers, err));
        record_decode_headers(input->codec, headers->items, headers->count, scratch, columns);
    }
    const PlanNode *node = input->layout->node;
    Value *pseudo = columns + input->first_pseudocolumn;
    pseudo[PSEUDO_ROWTIME] = value_integer(row->timestamp_ms);
    pseudo[PSEUDO_ROWPARTITION] = value_integer(input->partition);
    pseudo[PSEUDO_ROWOFFSET] = value_integer(record->offset);
    if (input->topic.present)
        columns[node->schema.count - 1] = input->topic;
    if (node->windowed) {
        pseudo[PSEUDO_WINDOWSTART] = value_integer(row->window.start_ms);
        pseudo[PSEUDO_WINDOWEND] = value_integer(row->window.end_ms);
    }
    return STATUS_OK;
}

Status input_decode(const Input *input, const LogRecord *record, RecordHeaders *headers,
                    Arena *scratch, Value *columns, Row *row, Error *err)
{
    return decode(input, record, headers, scratch, columns, row, err);
}

Suspect input_suspect(Input *input)
{
    Suspect suspect = {
        .node = input->layout->node,
        .topic = input->layout->topic,
        .partition = input->partition,
        .offset = input->lanes != NULL ? lanes_head_offset(input->lanes) : input->offset,
        .row = input->has_head ? &input->head : NULL,
    };
    if (input->codec == NULL) {
        suspect.origin = &input->head_entry.origin;
    } else {
        suspect.record = &input->fetch.records[input->fetch_index];
        Error left_off_the_letter;
        (void)record_headers_parse(input_headers(input), &left_off_the_letter);
        suspect.headers = input->headers.items;
        suspect.header_count = input->headers.count;
    }
    return suspect;
}

static Status blame_record(const Input *input, const LogRecord *record, Error *err)
{
    return error_wrap(err, "topic %s, partition %d, offset %" PRId64, input->layout->topic,
                      input->partition, record->offset);
}

/* `err` holds why the record in hand did not decode. */
static Status reject_record(Input *input, const LogRecord *record, Judge *judge, Error *err)
{
    if (err->kind != ERROR_RECORD && err->kind != ERROR_UNAVAILABLE)
        return blame_record(input, record, err);
    fault_raise(judge->context, FAULT_DESERIALIZATION, input->layout->node, err);
    if (judge_input(judge, input_suspect(input), &input->retries) == VERDICT_GO_ON)
        finish_record(input);
    else
        input->starved = true;
    return STATUS_OK;
}

static Status load_from_source(Input *input, const LogRecord *record, Judge *judge, Error *err)
{
    input->headers = (RecordHeaders){.reader = input->reader, .index = input->fetch_index};
    if (decode(input, record, input_headers(input), &input->scratch, input->columns, &input->head,
               err) != STATUS_OK)
        return reject_record(input, record, judge, err);
    if (input->head.no_key && input->layout->node->is_table) {
        Suspect keyless = input_suspect(input);
        judge_note_keyless(judge, &keyless);
        finish_record(input);
        return STATUS_OK;
    }
    input->head_order_ms = input->head.timestamp_ms;
    input->head_entry.origin.offset = record->offset;
    input->has_head = true;
    return STATUS_OK;
}

static Status read_pack_entry(Input *input, Error *err)
{
    return pack_read(&input->pack, &input->pack_layout, &input->scratch, &input->head_entry,
                     input->columns, &input->head, err);
}

/* The last commit may have fallen inside this pack. */
static Status enter_pack(Input *input, const LogRecord *record, Error *err)
{
    TRY(pack_open(&input->pack, record->value, err));
    senders_begin_pack(&input->senders, input->pack.sender);
    for (uint64_t i = 0; i < input->pack_entries && input->pack.rest.length > 0; i++)
        TRY(read_pack_entry(input, err));
    input->in_pack = true;
    scout_enter_pack(&input->scout, &input->pack, &input->pack_layout, input->first_operator);
    return STATUS_OK;
}

static void leave_pack_if_empty(Input *input)
{
    if (input->pack.rest.length == 0) {
        input->in_pack = false;
        finish_record(input);
    }
}

static Status load_from_pack(Input *input, const LogRecord *record, Error *err)
{
    if (!input->in_pack) {
        TRY(enter_pack(input, record, err));
        leave_pack_if_empty(input);
        return STATUS_OK;
    }
    scout_step(&input->scout);
    TRY(read_pack_entry(input, err));
    input->has_head = true;
    input->head_order_ms = input->head.timestamp_ms;
    if (input->head_entry.is_mark) {
        input_take_head(input);
        input_finish_head(input);
    }
    return STATUS_OK;
}

static Status load_from_lanes(Input *input, Error *err)
{
    const LaneHead *head;
    if (lanes_find_head(input->lanes, &head, err) != STATUS_OK)
        return error_wrap(err, "topic %s, partition %d", input->layout->topic, input->partition);
    if (head != NULL) {
        input->has_head = true;
        input->head = head->row;
        input->head_entry = head->entry;
        input->head_order_ms = head->order_ms;
    }
    return STATUS_OK;
}

static Status queue_in_lane(Input *input, const LogRecord *record, Error *err)
{
    TRY(lanes_add(input->lanes, record, err));
    finish_record(input);
    return STATUS_OK;
}

Status input_load(Input *input, Judge *judge, Error *err)
{
    if (input->lanes != NULL)
        TRY(load_from_lanes(input, err));
    if (input->has_head)
        return STATUS_OK;
    if (input->fetch_index == input->fetch.count && !input_finished(input))
        TRY(fetch_more(input, err));
    if (input_finished(input))
        input->starved = true;
    if (input->starved || input->fetch_index == input->fetch.count)
        return STATUS_OK;

    arena_reset(&input->scratch);
    const LogRecord *record = &input->fetch.records[input->fetch_index];
    if (input->codec != NULL)
        return load_from_source(input, record, judge, err);
    Status status = input->lanes != NULL ? queue_in_lane(input, record, err)
                                         : load_from_pack(input, record, err);
    return status == STATUS_OK ? STATUS_OK : blame_record(input, record, err);
}

void input_take_head(Input *input)
{
    if (input->in_pack)
        senders_hear(&input->senders, &input->head_entry);
}

void input_finish_head(Input *input)
{
    input->has_head = false;
    if (input->codec != NULL) {
        finish_record(input);
    } else if (input->lanes != NULL) {
        lanes_finish_head(input->lanes);
    } else {
        input->pack_entries++;
        leave_pack_if_empty(input);
    }
}

int64_t input_resume_offset(const Input *input)
{
    int64_t queued = input->lanes != NULL ? lanes_oldest_offset(input->lanes) : INT64_MAX;
    return queued < input->offset ? queued : input->offset;
}

void input_print_bookmark(const Input *input, Bookmark bookmark, Buffer *out)
{
    PackPlace place = {input->offset, input->pack_entries};
    bookmark.places = &place;
    bookmark.place_count = input->codec == NULL;
    if (input->lanes != NULL)
        bookmark.places = lanes_places(input->lanes, &bookmark.place_count);
    bookmark_print(out, &bookmark, input_resume_offset(input));
}
