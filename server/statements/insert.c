/* insert.c: INSERT ... VALUES and DELETE. Every row is encoded before any is written. */
#include <inttypes.h>

#include "base/clock.h"
#include "runtime/expr/eval.h"
#include "runtime/formats/record_codec.h"
#include "server/appender.h"
#include "server/names.h"
#include "server/statements/handlers.h"
#include "server/statements/registration.h"

static Status evaluate_row(const Source *target, const InsertRow *given, Arena *arena, Row *row,
                           Error *err)
{
    Value *columns = ARENA_ARRAY(arena, Value, target->schema.count);
    for (size_t i = 0; i < target->schema.count; i++) {
        if (eval_constant(given->columns[i], arena, &columns[i], err) != STATUS_OK)
            return error_wrap(err, "column %s", target->schema.columns[i].name);
    }
    Value timestamp = VALUE_NULL;
    if (given->timestamp != NULL)
        TRY(eval_constant(given->timestamp, arena, &timestamp, err));
    if (timestamp.present && timestamp.integer < 0)
        return error_set(err, ERROR_STATEMENT, "ROWTIME is %" PRId64 ", and cannot be negative",
                         timestamp.integer);
    Schema key = schema_part(target->schema, COLUMN_KEY);
    *row = (Row){
        .columns = columns,
        .timestamp_ms = timestamp.present ? timestamp.integer : clock_wall_ms(),
        .no_key = key.count == 0,
        .no_value = given->is_tombstone,
    };
    for (size_t i = 0; given->is_tombstone && i < key.count; i++) {
        if (!columns[i].present)
            return error_set(err, ERROR_STATEMENT, "the value for %s is NULL, which equals no key",
                             key.columns[i].name);
    }
    return STATUS_OK;
}

static Status add_row(Appender *appender, RecordCodec *codec, const InsertPlan *insert,
                      size_t index, Arena *arena, Error *err)
{
    Row row;
    TRY(evaluate_row(insert->target, &insert->rows[index], arena, &row, err));
    JsonRecord placed = {0};
    TRY(record_encode(codec, &row, &placed.record, &placed.placement_key, err));
    if (insert->target->kind == SOURCE_TABLE && placed.record.key.data == NULL)
        return error_set(err, ERROR_STATEMENT, "the primary key of table %s cannot be NULL",
                         insert->target->name);
    appender_add(appender, &placed);
    return STATUS_OK;
}

static Status add_rows(Execution *execution, Appender *appender, const InsertPlan *insert,
                       Error *err)
{
    RecordCodec *codec = record_codec_new(insert->target, NULL);
    Status status = STATUS_OK;
    for (size_t i = 0; i < insert->row_count && status == STATUS_OK; i++) {
        status = add_row(appender, codec, insert, i, &execution->arena, err);
        if (status != STATUS_OK) {
            err->kind = ERROR_STATEMENT;
            err->span = insert->rows[i].is_tombstone ? execution->statement->expr->span
                                                     : execution->statement->rows.items[i].span;
        }
    }
    record_codec_free(codec);
    return status;
}

static Status write_rows(Execution *execution, InsertPlan insert, Error *err)
{
    TRY(names_refuse_internal_topic(insert.target->topic, "write to", err));
    TopicShape shape;
    TRY(execution_describe_source_topic(execution, insert.target, &shape, err));
    TRY(registration_choose_writers(execution, insert.target, &insert.target, err));

    Appender appender = appender_new(execution->engine, insert.target->topic, shape.partitions);
    Status status = add_rows(execution, &appender, &insert, err);
    if (status == STATUS_OK)
        status = registration_submit(execution, err);
    if (status == STATUS_OK && execution->rehearsal == NULL)
        status = appender_write(&appender, err);
    appender_free(&appender);
    return status;
}

Status run_insert_values(Execution *execution, Error *err)
{
    Planner planner = execution_planner(execution);
    InsertPlan insert;
    TRY(plan_insert_values(&planner, execution->statement, &execution->arena, &insert, err));
    return write_rows(execution, insert, err);
}

Status run_delete(Execution *execution, Error *err)
{
    Planner planner = execution_planner(execution);
    InsertPlan tombstones;
    TRY(plan_delete(&planner, execution->statement, &execution->arena, &tombstones, err));
    const Entry *table = snapshot_source_entry(execution->snapshot, tombstones.target->name);
    if (entry_list_contains(&execution->snapshot->queries, table)) {
        error_fill(err, ERROR_STATEMENT, execution->statement->name.span,
                   "cannot delete from %s, because query %s computes its rows", table->source->name,
                   entry_query_id(table));
        return error_hint(err, "Delete from the table that it reads, or TERMINATE it first.");
    }
    return write_rows(execution, tombstones, err);
}
