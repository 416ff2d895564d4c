#include "server/query_inputs.h"

#include "planner/refusal.h"
#include "storage/log/session.h"

typedef VECTOR(LogPosition) Positions;

typedef struct Resolution {
    Log *log;
    const Plan *plan;
    const BoundPair *own;
    const char *offset_reset;
    Arena *arena;
    FoundTopics topics;
    Positions starts;
    Positions awaited_starts;
    Positions ends;
    VECTOR(const char *) ending_sources;
} Resolution;

/* What holds for one source. */
typedef struct SourceBounds {
    BoundPair declared; /* Resolved when it was declared. */
    OffsetBound start;  /* The query's, if that applies to it. */
    bool ends;
} SourceBounds;

static bool reads_a_stream(const Plan *plan)
{
    for (size_t i = 0; i < plan->source_count; i++) {
        if (plan->sources[i]->kind == SOURCE_STREAM)
            return true;
    }
    return false;
}

static bool reads_once(const PlanNode *node)
{
    return node->input_count == 0 || (node->input_count == 1 && reads_once(node->inputs[0]));
}

static bool resets_to_latest(const Resolution *resolution, const Source *source)
{
    if (source->kind == SOURCE_STREAM)
        return strcmp(resolution->offset_reset, "earliest") != 0;
    /* A SOURCE table holds all of its topic, whatever auto.offset.reset says. */
    const Plan *plan = resolution->plan;
    bool keeps_source_table = plan->purpose == PLAN_PERSISTENT && plan->sink == NULL;
    return plan->source_count == 1 && reads_once(plan_root(plan)) && !keeps_source_table &&
           strcmp(resolution->offset_reset, "latest") == 0;
}

/* A table that a stream looks up needs its older rows too, unless its offsets are spelled out. */
static OffsetBound choose_start(const Resolution *resolution, const Source *source, bool ends)
{
    OffsetBound own = resolution->own->start;
    if (own.kind == BOUND_NONE) {
        bool is_free = source->start_offset == NULL && !ends;
        own.kind = is_free && resets_to_latest(resolution, source) ? BOUND_LATEST : BOUND_NONE;
    } else if (source->kind == SOURCE_TABLE && own.kind != BOUND_OFFSETS &&
               reads_a_stream(resolution->plan)) {
        own.kind = BOUND_NONE;
    }
    return own;
}

static void add_start(Resolution *resolution, LogPosition start, int64_t log_end)
{
    if (start.offset > log_end) {
        VECTOR_PUSH_IN(resolution->arena, &resolution->awaited_starts, start);
        start.offset = log_end;
    }
    if (start.offset != LOG_NO_OFFSET)
        VECTOR_PUSH_IN(resolution->arena, &resolution->starts, start);
}

static const LogPosition *find_given(const OffsetBound *bound, LogPosition place)
{
    return positions_find(bound->offsets.items, bound->offsets.count, place.topic, place.partition);
}

/* `end` is the query's own, or else the log's. */
static Status add_end(Resolution *resolution, const SourceBounds *bounds, LogPosition start,
                      LogPosition end, Error *err)
{
    const BoundPair *own = resolution->own;
    const LogPosition *declared = find_given(&bounds->declared.end, end);
    bool is_newer_than_source = bounds->declared.end.kind != BOUND_NONE && declared == NULL;
    if (is_newer_than_source)
        end.offset = 0;
    else if (declared != NULL && (own->end.kind == BOUND_NONE || declared->offset < end.offset))
        end.offset = declared->offset;
    if (end.offset < start.offset && !is_newer_than_source &&
        resolution->plan->purpose == PLAN_PERSISTENT)
        return bound_pair_refuse_order(own, start, end.offset, err);
    VECTOR_PUSH_IN(resolution->arena, &resolution->ends, end);
    return STATUS_OK;
}

static Status resolve_topic(Resolution *resolution, const SourceBounds *bounds, const char *topic,
                            Error *err)
{
    Arena *arena = resolution->arena;
    TopicExtent extent;
    LogPosition *starts;
    LogPosition *ends;
    TRY(topic_extent_find(resolution->log, topic, arena, &extent, err));
    TRY(offset_bound_starts(&bounds->start, &extent, arena, &starts, err));
    TRY(offset_bound_ends(&resolution->own->end, &extent, arena, &ends, err));
    VECTOR_PUSH_IN(arena, &resolution->topics,
                   (LogTopic){.name = topic, .partitions = (int32_t)extent.count});
    for (size_t i = 0; i < extent.count; i++) {
        const LogPosition *declared = find_given(&bounds->declared.start, starts[i]);
        if (declared != NULL && declared->offset > starts[i].offset)
            starts[i].offset = declared->offset;
        add_start(resolution, starts[i], extent.ends[i].offset);
        if (bounds->ends)
            TRY(add_end(resolution, bounds, starts[i], ends[i], err));
    }
    return STATUS_OK;
}

static Status resolve_source(Resolution *resolution, const Source *source, Error *err)
{
    SourceBounds bounds = {0};
    TRY(bound_pair_read(source->start_offset, source->end_offset, resolution->arena,
                        &bounds.declared, err));
    bounds.ends = source->end_offset != NULL || resolution->own->end.kind != BOUND_NONE;
    bounds.start = choose_start(resolution, source, bounds.ends);
    if (bounds.ends)
        VECTOR_PUSH_IN(resolution->arena, &resolution->ending_sources, source->name);
    else if (bounds.start.kind == BOUND_NONE && source->start_offset == NULL)
        return STATUS_OK;
    if (!source_has_topic_set(source))
        return resolve_topic(resolution, &bounds, source->topic, err);
    FoundTopics found = {0};
    TRY(topic_search(resolution->log, source, resolution->plan->sink, resolution->arena, &found,
                     err));
    for (size_t i = 0; i < found.count; i++)
        TRY(resolve_topic(resolution, &bounds, found.items[i].name, err));
    return STATUS_OK;
}

Status query_inputs_resolve(Log *log, const Plan *plan, const BoundPair *own,
                            const Settings *settings, Arena *arena, QueryInputs *inputs, Error *err)
{
    Resolution resolution = {
        .log = log,
        .plan = plan,
        .own = own,
        .offset_reset = settings_text(settings, SETTING_AUTO_OFFSET_RESET),
        .arena = arena,
    };
    for (size_t i = 0; i < plan->source_count; i++) {
        if (!plan->sources[i]->is_global)
            TRY(resolve_source(&resolution, plan->sources[i], err));
    }
    TRY(bound_pair_check_partitions(own, &resolution.topics, err));
    inputs->starts = (PositionList){resolution.starts.items, resolution.starts.count};
    inputs->bounds = (Bounds){
        .awaited_starts = {resolution.awaited_starts.items, resolution.awaited_starts.count},
        .ending_sources = resolution.ending_sources.items,
        .ending_source_count = resolution.ending_sources.count,
        .ends = {resolution.ends.items, resolution.ends.count},
    };
    return STATUS_OK;
}

Status query_inputs_of_table(const Source *table, Arena *arena, Bounds *bounds, Error *err)
{
    BoundPair declared = {0};
    TRY(bound_pair_read(table->start_offset, table->end_offset, arena, &declared, err));
    *bounds = (Bounds){
        .awaited_starts = declared.start.offsets,
        .ending_sources = &table->name,
        .ending_source_count = table->end_offset != NULL,
        .ends = declared.end.offsets,
    };
    return STATUS_OK;
}

static Status tune_consumer(const Plan *plan, size_t setting, ClientTuning *tuning, Error *err)
{
    const Source *chooser = NULL;
    for (size_t i = 0; i < plan->source_count; i++) {
        const Source *source = plan->sources[i];
        if (source->is_global || !source->tuning.is_set[setting])
            continue;
        if (chooser != NULL && source->tuning.values[setting] != tuning->values[setting])
            return refuse(err, (Span){0},
                          plan->purpose == PLAN_PERSISTENT
                              ? "Choose the value in the query's own WITH list."
                              : "Declare them with the same value.",
                          "%s and %s set '" CLIENT_TUNING_PREFIX "%s' differently, and a query "
                          "reads all its sources with one consumer",
                          chooser->name, source->name, client_setting_name(setting));
        chooser = source;
        tuning->is_set[setting] = true;
        tuning->values[setting] = source->tuning.values[setting];
    }
    return STATUS_OK;
}

Status query_inputs_tune(const Plan *plan, ClientTuning *tuning, Error *err)
{
    for (size_t setting = 0; setting < CLIENT_SETTING_COUNT; setting++) {
        if (!tuning->is_set[setting] && client_setting_role(setting) == CLIENT_CONSUMER)
            TRY(tune_consumer(plan, setting, tuning, err));
    }
    if (plan->sink != NULL) {
        ClientTuning of_sink = client_tuning_for(&plan->sink->tuning, CLIENT_PRODUCER);
        client_tuning_inherit(tuning, &of_sink);
    }
    return STATUS_OK;
}
