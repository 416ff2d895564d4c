#include "server/monitoring/metrics.h"

#include <inttypes.h>
#include <time.h>

#include "base/check.h"
#include "base/clock.h"
#include "server/engine_parts.h"
#include "server/lag.h"

#define STALE_LAG_LIMIT_MS (2 * MINUTE_MS)

typedef struct Sample {
    const char *query_id;
    QueryStatus status;
    uint64_t state_bytes;
} Sample;

typedef VECTOR(Sample) Samples;

static void print_heading(Buffer *out, const char *name, const char *type, const char *help)
{
    buffer_append_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_gauge(Buffer *out, const char *name, const char *help, uint64_t value)
{
    print_heading(out, name, "gauge", help);
    buffer_append_format(out, "%s %" PRIu64 "\n", name, value);
}

/* A query's id has only letters, digits and underscores, so it needs no escaping. */
static void print_value(Buffer *out, const char *name, const char *query_id, uint64_t value)
{
    buffer_append_format(out, "%s{query=\"%s\"} %" PRIu64 "\n", name, query_id, value);
}

/* One query that cannot be measured does not hide the others, unless Kafka itself is away. */
static Status print_lags(void *context, Buffer *out, Error *err)
{
    Engine *engine = context;
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    print_heading(out, "weir_query_lag", "gauge",
                  "Offsets that the query has yet to read and commit, on all servers together.");
    Status status = STATUS_OK;
    for (size_t i = 0; i < snapshot->queries.count && status == STATUS_OK; i++) {
        const Entry *entry = snapshot->queries.items[i];
        Arena arena = {0};
        QueryLag lag;
        if (lag_measure(engine, entry, &arena, &lag, err) == STATUS_OK)
            print_value(out, "weir_query_lag", entry_query_id(entry), (uint64_t)lag.total);
        else if (err->kind == ERROR_UNAVAILABLE)
            status = STATUS_ERROR;
        arena_free(&arena);
        if (status == STATUS_OK)
            status = engine_check_ready(engine, err);
    }
    snapshot_release(snapshot);
    return status;
}

Probe *metrics_lag_probe(Engine *engine)
{
    return probe_new(&(ProbeOptions){"weir-lag", print_lags, engine, STALE_LAG_LIMIT_MS});
}

static Samples sample_queries(Engine *engine, const Snapshot *snapshot, Arena *arena)
{
    Samples samples = {0};
    for (size_t i = 0; i < snapshot->queries.count; i++) {
        const Entry *entry = snapshot->queries.items[i];
        Sample sample = {entry_query_id(entry), .status.state = QUERY_FAILED};
        RunningQuery *running = queries_find(engine->queries, entry);
        if (running != NULL) {
            query_status(running_query_handle(running), arena, &sample.status);
            sample.state_bytes = query_state_bytes(running_query_handle(running));
            running_query_release(running);
        }
        VECTOR_PUSH_IN(arena, &samples, sample);
    }
    return samples;
}

#define COUNTER(member) offsetof(Sample, status.counters.member)

static const struct {
    const char *name;
    const char *type;
    size_t offset; /* Of a uint64_t in a Sample. */
    const char *help;
} query_figures[] = {
    {"weir_query_records_in_total", "counter", COUNTER(records_in),
     "Records read from the query's sources, except those that did not decode."},
    {"weir_query_records_out_total", "counter", COUNTER(records_out),
     "Records written to its sink."},
    {"weir_query_bad_records_total", "counter", COUNTER(bad_records),
     "Records that were skipped or became dead letters."},
    {"weir_query_expression_errors_total", "counter", COUNTER(expression_errors),
     "Expressions that failed and became NULL."},
    {"weir_query_failures_total", "counter", COUNTER(failures), "Times that the query failed."},
    {"weir_query_late_records_total", "counter", COUNTER(late_rows),
     "Rows that came after their window had closed."},
    {"weir_query_combined_rows_total", "counter", COUNTER(combined_rows),
     "Rows that were folded into others before a repartition."},
    {"weir_query_state_bytes", "gauge", offsetof(Sample, state_bytes),
     "Disk space that its stores take."},
};

static void print_figures(Buffer *out, Samples samples)
{
    for (size_t i = 0; i < COUNT_OF(query_figures); i++) {
        print_heading(out, query_figures[i].name, query_figures[i].type, query_figures[i].help);
        for (size_t j = 0; j < samples.count; j++) {
            uint64_t value;
            memcpy(&value, (char *)&samples.items[j] + query_figures[i].offset, sizeof value);
            print_value(out, query_figures[i].name, samples.items[j].query_id, value);
        }
    }
}

static void print_commits(Buffer *out, Samples samples)
{
    print_heading(out, "weir_query_commit_seconds", "summary",
                  "Time from the start of a commit until it is durable.");
    for (size_t i = 0; i < samples.count; i++) {
        const Sample *sample = &samples.items[i];
        const QueryCounters *counters = &sample->status.counters;
        buffer_append_format(out, "weir_query_commit_seconds_sum{query=\"%s\"} %.3f\n",
                             sample->query_id, (double)counters->commit_ms / SECOND_MS);
        print_value(out, "weir_query_commit_seconds_count", sample->query_id, counters->commits);
    }
}

static void print_states(Buffer *out, Samples samples)
{
    static const char *const names[] = {
        [QUERY_STARTING] = "starting", [QUERY_RUNNING] = "running", [QUERY_PAUSED] = "paused",
        [QUERY_FAILED] = "failed",     [QUERY_STOPPED] = "stopped",
    };
    print_heading(out, "weir_query_status", "gauge", "1 for the state that the query is in.");
    for (size_t i = 0; i < samples.count; i++) {
        for (QueryState state = 0; state < COUNT_OF(names); state++)
            buffer_append_format(out, "weir_query_status{query=\"%s\",status=\"%s\"} %d\n",
                                 samples.items[i].query_id, names[state],
                                 samples.items[i].status.state == state);
    }
}

static void print_queries(Engine *engine, Buffer *out)
{
    Snapshot *snapshot;
    Error ignored; /* weir_ready tells of it. */
    if (command_log_snapshot(engine->commands, 0, &snapshot, &ignored) != STATUS_OK)
        return;
    Arena arena = {0};
    Samples samples = sample_queries(engine, snapshot, &arena);
    print_states(out, samples);
    print_figures(out, samples);
    print_commits(out, samples);
    arena_free(&arena);
    snapshot_release(snapshot);
}

static void count_push_query(void *count, const Result *result, const char *statement)
{
    (void)result;
    (void)statement;
    (*(uint64_t *)count)++;
}

static void print_process(Engine *engine, Buffer *out)
{
    uint64_t push_count = 0;
    push_queries_visit(engine->push_queries, count_push_query, &push_count);
    print_gauge(out, "weir_push_queries", "Open push queries and stream pulls.", push_count);
    print_gauge(out, "weir_state_cache_bytes", "Memory that the state of all queries takes.",
                runtime_state_cache_bytes(engine->runtime));
    struct timespec used;
    CHECK(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) == 0);
    print_heading(out, "process_cpu_seconds_total", "counter", "User and system CPU time.");
    buffer_append_format(out, "process_cpu_seconds_total %.3f\n",
                         (double)used.tv_sec + (double)used.tv_nsec / 1e9);
}

void metrics_print(Engine *engine, Buffer *out)
{
    Error ignored; /* The gauges, and a missing lag, tell of it. */
    bool is_ready = engine_check_commands(engine, &ignored) == STATUS_OK;
    bool log_answers = engine_check_log(engine, &ignored) == STATUS_OK;
    print_gauge(out, "weir_ready", "1 if the server has its catalog and follows changes to it.",
                is_ready);
    print_gauge(out, "weir_kafka_up", "1 if Kafka, or the embedded log, answers.", log_answers);
    print_process(engine, out);
    print_queries(engine, out);
    if (is_ready && log_answers)
        (void)probe_read(engine->lag_probe, out, &ignored);
}
