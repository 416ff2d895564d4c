#include "runtime/pack.h"

#include "base/wire.h"
#include "runtime/formats/binary.h"

enum {
    PLAIN_PACK_VERSION = 1,
    PACK_FORMAT_VERSION = 2, /* It also says how many columns upgrades have added to its rows. */
    MOST_SENDERS = 1000000,
};

/* An entry's first byte. A mark has its Pace in place of the row's flags. */
enum {
    TAG_NO_KEY = 0x01,
    TAG_NO_VALUE = 0x02,
    TAG_HAS_PREVIOUS = 0x04,
    TAG_HAD_NO_KEY = 0x08,
    TAG_PARTIAL = 0x10, /* Comes with no other. */
    TAG_MARK = 0x80,
};

/* Differences wrap around, so that any two numbers have one. */
static inline void put_difference(Buffer *out, int64_t number, int64_t base)
{
    wire_put_signed(out, (int64_t)((uint64_t)number - (uint64_t)base));
}

static inline bool get_difference(Bytes *input, int64_t base, int64_t *number)
{
    int64_t difference;
    if (!wire_get_signed(input, &difference))
        return false;
    *number = (int64_t)((uint64_t)base + (uint64_t)difference);
    return true;
}

void pack_begin(PackWriter *writer, const PackLayout *layout, PackSender sender)
{
    writer->bytes.length = 0;
    writer->last_timestamp_ms = 0;
    writer->last_offset = 0;
    size_t added_count = layout->growth.added_count;
    buffer_append_byte(&writer->bytes, added_count > 0 ? PACK_FORMAT_VERSION : PLAIN_PACK_VERSION);
    wire_put_varint(&writer->bytes, (uint64_t)sender.partition);
    wire_put_varint(&writer->bytes, (uint64_t)sender.task_count);
    if (added_count > 0)
        wire_put_varint(&writer->bytes, added_count);
}

void pack_add_row(PackWriter *writer, const PackLayout *layout, const Row *row,
                  const Origin *origin, int64_t stream_time_ms)
{
    Buffer *out = &writer->bytes;
    buffer_append_byte(out, (row->no_key ? TAG_NO_KEY : 0) | (row->no_value ? TAG_NO_VALUE : 0) |
                                (row->previous != NULL ? TAG_HAS_PREVIOUS : 0) |
                                (row->had_no_key ? TAG_HAD_NO_KEY : 0) |
                                (row->combined_rows > 0 ? TAG_PARTIAL : 0));
    put_difference(out, row->timestamp_ms, writer->last_timestamp_ms);
    put_difference(out, stream_time_ms, row->timestamp_ms);
    wire_put_varint(out, origin->source);
    wire_put_varint(out, (uint64_t)origin->partition);
    put_difference(out, origin->offset, writer->last_offset);
    if (layout->windowed) {
        put_difference(out, row->window.start_ms, row->timestamp_ms);
        put_difference(out, row->window.end_ms, row->timestamp_ms);
    }
    if (row->combined_rows > 0) {
        wire_put_varint(out, row->combined_rows);
        put_difference(out, row->window.start_ms, row->timestamp_ms);
    }
    binary_row_encode(out, row->combined_rows > 0 ? layout->partial : layout->schema, row->columns);
    if (row->previous != NULL)
        binary_row_encode(out, layout->schema, row->previous);
    writer->last_timestamp_ms = row->timestamp_ms;
    writer->last_offset = origin->offset;
}

void pack_add_mark(PackWriter *writer, Pace pace, int64_t stream_time_ms)
{
    buffer_append_byte(&writer->bytes, TAG_MARK | pace);
    wire_put_signed(&writer->bytes, stream_time_ms);
}

static Status damaged(Error *err)
{
    return error_set(err, ERROR_INTERNAL, "the record is damaged, or was not written by weir");
}

Status pack_open(PackReader *reader, Bytes bytes, Error *err)
{
    if (bytes.length == 0 || bytes.data[0] == 0)
        return damaged(err);
    uint8_t version = (uint8_t)bytes.data[0];
    if (version > PACK_FORMAT_VERSION) {
        error_fill(err, ERROR_INTERNAL, (Span){0},
                   "the record has format version %u, but this weir reads up to version %d",
                   version, PACK_FORMAT_VERSION);
        return error_hint(err, "Upgrade this server.");
    }
    Bytes rest = bytes_after(bytes, 1);
    uint64_t partition;
    uint64_t task_count;
    if (!wire_get_varint(&rest, &partition) || !wire_get_varint(&rest, &task_count) ||
        partition >= task_count || task_count > MOST_SENDERS)
        return damaged(err);
    uint64_t added_count = 0;
    if (version > PLAIN_PACK_VERSION && !wire_get_varint(&rest, &added_count))
        return damaged(err);
    *reader = (PackReader){
        .rest = rest,
        .sender = {(int32_t)partition, (int32_t)task_count},
        .added_count = added_count,
    };
    return STATUS_OK;
}

static bool read_row_position(PackReader *reader, const PackLayout *layout, PackEntry *entry,
                              Row *row)
{
    Bytes *input = &reader->rest;
    uint64_t source;
    uint64_t partition;
    if (!get_difference(input, reader->last_timestamp_ms, &row->timestamp_ms) ||
        !get_difference(input, row->timestamp_ms, &entry->stream_time_ms) ||
        !wire_get_varint(input, &source) || !wire_get_varint(input, &partition) ||
        !get_difference(input, reader->last_offset, &entry->origin.offset))
        return false;
    entry->origin.source = (uint32_t)source;
    entry->origin.partition = (int32_t)partition;
    reader->last_timestamp_ms = row->timestamp_ms;
    reader->last_offset = entry->origin.offset;
    return !layout->windowed || (get_difference(input, row->timestamp_ms, &row->window.start_ms) &&
                                 get_difference(input, row->timestamp_ms, &row->window.end_ms));
}

/* Narrows `schema` to the columns that the rows of a pack from another revision of the query have.
 */
static Status fit_columns(const PackReader *reader, PlanGrowth growth, Schema *schema, Error *err)
{
    if (reader->added_count > growth.added_count)
        return error_set(err, ERROR_UNAVAILABLE,
                         "the record comes from an upgrade that this server has yet to apply");
    if (!growth.may_be_missing) {
        error_fill(err, ERROR_INTERNAL, (Span){0},
                   "the record is from before an upgrade, and lacks columns that the query reads");
        return error_hint(err, "Another server ran the query's old form after the upgrade. Drop "
                               "the query and create it again.");
    }
    schema->count -= growth.added_count - (size_t)reader->added_count;
    return STATUS_OK;
}

static bool read_columns(PackReader *reader, Schema written, size_t count, Arena *scratch,
                         Value *columns)
{
    for (size_t i = written.count; i < count; i++)
        columns[i] = VALUE_NULL;
    return binary_row_decode(&reader->rest, written, scratch, columns);
}

static bool read_partial_row(PackReader *reader, const PackLayout *layout, Arena *scratch,
                             PackEntry *entry, Value *columns, Row *row)
{
    uint64_t combined_rows;
    *row = (Row){.columns = columns};
    if (layout->partial.count == 0 || !read_row_position(reader, layout, entry, row) ||
        !wire_get_varint(&reader->rest, &combined_rows) || combined_rows == 0 ||
        combined_rows > UINT32_MAX ||
        !get_difference(&reader->rest, row->timestamp_ms, &row->window.start_ms))
        return false;
    row->combined_rows = (uint32_t)combined_rows;
    row->window.end_ms = row->timestamp_ms;
    return row->window.start_ms >= 0 && row->window.start_ms <= row->timestamp_ms &&
           binary_row_decode(&reader->rest, layout->partial, scratch, columns);
}

Status pack_read(PackReader *reader, const PackLayout *layout, Arena *scratch, PackEntry *entry,
                 Value *columns, Row *row, Error *err)
{
    uint8_t tag = (uint8_t)reader->rest.data[0];
    reader->rest = bytes_after(reader->rest, 1);
    entry->is_mark = (tag & TAG_MARK) != 0;
    if (entry->is_mark) {
        entry->pace = (Pace)(tag & ~TAG_MARK);
        bool sound =
            entry->pace <= PACE_FINISHED && wire_get_signed(&reader->rest, &entry->stream_time_ms);
        return sound ? STATUS_OK : damaged(err);
    }

    if (tag == TAG_PARTIAL)
        return read_partial_row(reader, layout, scratch, entry, columns, row) ? STATUS_OK
                                                                              : damaged(err);

    Schema written = layout->schema;
    if (reader->added_count != layout->growth.added_count)
        TRY(fit_columns(reader, layout->growth, &written, err));
    *row = (Row){
        .columns = columns,
        .no_key = (tag & TAG_NO_KEY) != 0,
        .no_value = (tag & TAG_NO_VALUE) != 0,
        .had_no_key = (tag & TAG_HAD_NO_KEY) != 0,
    };
    if (tag > (TAG_NO_KEY | TAG_NO_VALUE | TAG_HAS_PREVIOUS | TAG_HAD_NO_KEY) ||
        !read_row_position(reader, layout, entry, row) || row->timestamp_ms < 0 ||
        !read_columns(reader, written, layout->schema.count, scratch, columns))
        return damaged(err);
    if ((tag & TAG_HAS_PREVIOUS) == 0)
        return STATUS_OK;
    Value *previous = arena_allocate(scratch, layout->schema.count * sizeof *previous);
    row->previous = previous;
    return read_columns(reader, written, layout->schema.count, scratch, previous) ? STATUS_OK
                                                                                  : damaged(err);
}
