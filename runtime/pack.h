/* pack.h: the records of a repartition topic. One holds many rows, because a Kafka record costs
 * more than all the SQL that a row goes through. docs/storage.md gives the layout. */
#pragma once

#include "planner/plan.h"
#include "runtime/row.h"
#include "runtime/stream_time.h"

/* The source record that a row came from. */
typedef struct Origin {
    uint32_t source; /* An index into the plan's sources; past them for a row out of a store. */
    int32_t partition;
    int64_t offset;
} Origin;

/* Which task of the upstream stage wrote a pack. */
typedef struct PackSender {
    int32_t partition;
    int32_t task_count;
} PackSender;

typedef struct PackLayout {
    Schema schema;
    Schema partial;
    bool windowed;
    PlanGrowth growth;
} PackLayout;

static inline PackLayout pack_layout_of(const PlanNode *repartition)
{
    return (PackLayout){repartition->schema, repartition->repartition.partial,
                        repartition->windowed, repartition->growth};
}

/* How many values pack_read needs room for. */
static inline size_t pack_layout_width(const PackLayout *layout)
{
    return layout->schema.count > layout->partial.count ? layout->schema.count
                                                        : layout->partial.count;
}

/* The columns of one of the node's rows. */
static inline Schema row_schema(const PlanNode *node, const Row *row)
{
    return row->combined_rows > 0 ? node->repartition.partial : node->schema;
}

/* Zeroed is empty. */
typedef struct PackWriter {
    Buffer bytes;
    int64_t last_timestamp_ms;
    int64_t last_offset;
} PackWriter;

/* Starts a pack, in place of the one that the writer holds. */
void pack_begin(PackWriter *writer, const PackLayout *layout, PackSender sender);
void pack_add_row(PackWriter *writer, const PackLayout *layout, const Row *row,
                  const Origin *origin, int64_t stream_time_ms);
void pack_add_mark(PackWriter *writer, Pace pace, int64_t stream_time_ms);

typedef struct PackReader {
    Bytes rest; /* Empty once every entry is read. */
    PackSender sender;
    uint64_t added_count; /* Its writer's PlanGrowth. */
    int64_t last_timestamp_ms;
    int64_t last_offset;
} PackReader;

/* A row, or a mark that only says how its sender stands. */
typedef struct PackEntry {
    bool is_mark;
    int64_t stream_time_ms; /* The sender's. */
    Pace pace;              /* Of a mark. */
    Origin origin;          /* Of a row. */
} PackEntry;

/* Borrows `bytes`. */
Status pack_open(PackReader *reader, Bytes bytes, Error *err);

/* For a row, also fills `row` and `columns`, which borrow from the pack and from `scratch`. */
Status pack_read(PackReader *reader, const PackLayout *layout, Arena *scratch, PackEntry *entry,
                 Value *columns, Row *row, Error *err);
