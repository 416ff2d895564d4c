#include "server/statements/inserter.h"

#include "base/clock.h"
#include "runtime/formats/client_row.h"
#include "runtime/formats/record_codec.h"
#include "server/appender.h"
#include "server/names.h"
#include "server/statements/registration.h"

enum {
    /* The topic's partitions and an external registry can change with no sign in the catalog. */
    PREPARATION_LIFE_MS = 5000,
    REGISTRATION_TIMEOUT_MS = 30000,
    MOST_VALUES_PER_ROW = 1000000,
};

/* What it takes to write to the target, as of one snapshot. */
typedef struct Preparation {
    Execution execution;
    const Source *target;
    Schema given; /* What a row may name: the target's columns, and then ROWTIME. */
    NameIndex columns;
    RecordCodec *codec;
    int32_t partition_count;
    int64_t expiry_ms;
} Preparation;

struct Inserter {
    Engine *engine;
    Settings *settings;
    Arena arena;
    AstStatement statement; /* INSERT ... VALUES, with no rows. */
    Preparation prepared;
    Arena scratch;
    Appender batch;
    bool has_batch;
};

static void discard(Preparation *prepared)
{
    if (prepared->codec != NULL)
        record_codec_free(prepared->codec);
    built_in_registry_close(&prepared->execution.built_in);
    if (prepared->execution.snapshot != NULL)
        snapshot_release(prepared->execution.snapshot);
    arena_free(&prepared->execution.arena);
    *prepared = (Preparation){0};
}

static Schema with_rowtime(Arena *arena, Schema schema)
{
    Column *columns = ARENA_ARRAY(arena, Column, schema.count + 1);
    memcpy(columns, schema.columns, schema.count * sizeof *columns);
    columns[schema.count] = (Column){"ROWTIME", type_simple(TYPE_BIGINT), COLUMN_PSEUDO};
    return (Schema){columns, schema.count + 1};
}

static Status try_to_prepare(Preparation *prepared, Error *err)
{
    Execution *execution = &prepared->execution;
    TRY(engine_snapshot(execution->engine, &execution->snapshot, err));
    Planner planner = execution_planner(execution);
    InsertPlan insert;
    TRY(plan_insert_values(&planner, execution->statement, &execution->arena, &insert, err));
    TRY(names_refuse_internal_topic(insert.target->topic, "write to", err));
    TopicShape shape;
    TRY(execution_describe_source_topic(execution, insert.target, &shape, err));
    TRY(registration_choose_writers(execution, insert.target, &prepared->target, err));
    TRY(registration_submit(execution, err));
    prepared->given = with_rowtime(&execution->arena, prepared->target->schema);
    prepared->columns = schema_index(&execution->arena, prepared->given);
    prepared->codec = record_codec_new(prepared->target, NULL);
    prepared->partition_count = shape.partitions;
    prepared->expiry_ms = clock_monotonic_ms() + PREPARATION_LIFE_MS;
    return STATUS_OK;
}

static Status prepare(Inserter *inserter, Error *err)
{
    Preparation *prepared = &inserter->prepared;
    int64_t deadline_ms = clock_monotonic_ms() + REGISTRATION_TIMEOUT_MS;
    Status status;
    do {
        discard(prepared);
        prepared->execution = (Execution){inserter->engine, &inserter->statement,
                                          inserter->settings, .deadline_ms = deadline_ms};
        status = try_to_prepare(prepared, err);
    } while (prepared->execution.outdated && clock_monotonic_ms() < deadline_ms);
    return status;
}

Status inserter_open(Engine *engine, Bytes target, const Settings *settings, Inserter **opened,
                     Error *err)
{
    engine_catch_up(engine);
    Inserter *inserter = MEMORY_NEW(Inserter);
    inserter->engine = engine;
    inserter->settings = settings_copy(settings);
    inserter->statement.kind = AST_INSERT_VALUES;
    inserter->statement.name.text = client_name_fold(&inserter->arena, target);
    if (prepare(inserter, err) != STATUS_OK) {
        inserter_close(inserter);
        return STATUS_ERROR;
    }
    *opened = inserter;
    return STATUS_OK;
}

static void end_batch(Inserter *inserter)
{
    if (inserter->has_batch)
        appender_free(&inserter->batch);
    inserter->has_batch = false;
}

void inserter_close(Inserter *inserter)
{
    end_batch(inserter);
    discard(&inserter->prepared);
    settings_free(inserter->settings);
    arena_free(&inserter->scratch);
    arena_free(&inserter->arena);
    free(inserter);
}

/* The target may have been altered or dropped since the last batch. */
static Status begin_batch(Inserter *inserter, Error *err)
{
    const Preparation *prepared = &inserter->prepared;
    Snapshot *latest;
    TRY(engine_snapshot(inserter->engine, &latest, err));
    bool is_current = latest == prepared->execution.snapshot;
    snapshot_release(latest);
    if (!is_current || clock_monotonic_ms() >= prepared->expiry_ms)
        TRY(prepare(inserter, err));
    inserter->batch =
        appender_new(inserter->engine, prepared->target->topic, prepared->partition_count);
    inserter->has_batch = true;
    return STATUS_OK;
}

static Status check_columns(const Source *target, const Value *values, const bool *is_named,
                            Error *err)
{
    for (size_t i = 0; i < target->schema.count; i++) {
        const Column *column = &target->schema.columns[i];
        bool is_given = target->kind == SOURCE_TABLE ? values[i].present : is_named[i];
        if (column->role == COLUMN_KEY && !is_given)
            return error_set(err, ERROR_RECORD, "the key column %s needs a value", column->name);
        if (i >= source_first_header(target) && values[i].present)
            return error_set(err, ERROR_RECORD, "the header column %s cannot be given a value",
                             column->name);
    }
    return STATUS_OK;
}

static Status add_document(Inserter *inserter, json_object *document, Error *err)
{
    const Preparation *prepared = &inserter->prepared;
    Schema schema = prepared->target->schema;
    Value *values = ARENA_ARRAY(&inserter->scratch, Value, prepared->given.count);
    bool *is_named = ARENA_ARRAY(&inserter->scratch, bool, prepared->given.count);
    TRY(client_row_read(document, prepared->given, &prepared->columns, &inserter->scratch, values,
                        is_named, err));
    TRY(check_columns(prepared->target, values, is_named, err));
    Value rowtime = values[schema.count];
    if (rowtime.present && rowtime.integer < 0)
        return error_set(err, ERROR_RECORD, "ROWTIME cannot be negative");
    Row row = {
        .columns = values,
        .timestamp_ms = rowtime.present ? rowtime.integer : clock_wall_ms(),
        .no_key = schema_part(schema, COLUMN_KEY).count == 0,
    };
    JsonRecord placed = {0};
    TRY(record_encode(prepared->codec, &row, &placed.record, &placed.placement_key, err));
    appender_add(&inserter->batch, &placed);
    return STATUS_OK;
}

Status inserter_add(Inserter *inserter, Bytes json, Error *err)
{
    if (!inserter->has_batch)
        TRY(begin_batch(inserter, err));
    json_object *document;
    Status status = json_document_parse_bounded(json, MOST_VALUES_PER_ROW, &document, err);
    if (status == STATUS_OK)
        status = add_document(inserter, document, err);
    json_object_put(document);
    arena_reset(&inserter->scratch);
    if (status != STATUS_OK) {
        err->kind = ERROR_RECORD;
        err->span = (Span){0};
    }
    return status;
}

Status inserter_write(Inserter *inserter, Error *err)
{
    Status status = inserter->has_batch ? appender_write(&inserter->batch, err) : STATUS_OK;
    end_batch(inserter);
    return status;
}
