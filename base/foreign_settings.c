#include "base/foreign_settings.h"

#include <strings.h>

static const char *const tunings[] = {
    "buffered.records.per.partition",
    "ksql.idle.connection.timeout.seconds",
    "ksql.query.pull.interpreter.enabled",
    "ksql.query.pull.metrics.enabled",
    "ksql.query.pull.range.scan.enabled",
    "ksql.query.push.v2.enabled",
    "ksql.query.retry.backoff.initial.ms",
    "ksql.query.retry.backoff.max.ms",
    "ksql.runtime.feature.shared.enabled",
    "ksql.server.command.response.timeout.ms",
    "num.stream.threads",
    "poll.ms",
    "query.stream.disconnect.check",
    "topology.optimization",
};

/* These may have "consumer." or "producer." in front. */
static const char *const client_tunings[] = {
    "batch.size",           "buffer.memory",    "compression.type",   "fetch.max.bytes",
    "fetch.max.wait.ms",    "fetch.min.bytes",  "linger.ms",          "max.partition.fetch.bytes",
    "max.poll.interval.ms", "max.poll.records", "request.timeout.ms", "session.timeout.ms",
};

static const struct {
    const char *name;
    const char *value;
} switches[] = {
    {"ksql.endpoint.migrate.query", "true"},
    {"ksql.headers.columns.enabled", "true"},
    {"ksql.insert.into.values.enabled", "true"},
    {"ksql.lag.reporting.enable", "false"},
    {"ksql.lambdas.enabled", "true"},
    {"ksql.pull.queries.enable", "true"},
    {"ksql.query.pull.limit.clause.enabled", "true"},
    {"ksql.query.pull.stream.enabled", "true"},
    {"ksql.rowpartition.rowoffset.enabled", "true"},
    {"ksql.source.table.materialization.enabled", "true"},
    {"ksql.suppress.enabled", "true"},
    {"ksql.variable.substitution.enable", "true"},
    {"max.task.idle.ms", "0"},
};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return false;
}

static bool is_tuning(const char *name)
{
    bool is_scoped = strncmp(name, "consumer.", strlen("consumer.")) == 0 ||
                     strncmp(name, "producer.", strlen("producer.")) == 0;
    const char *bare = is_scoped ? strchr(name, '.') + 1 : name;
    return is_among(name, tunings, COUNT_OF(tunings)) ||
           is_among(bare, client_tunings, COUNT_OF(client_tunings));
}

/* NULL if it is no switch. */
static const char *only_value(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (strcmp(name, switches[i].name) == 0)
            return switches[i].value;
    }
    return NULL;
}

bool foreign_setting_is_known(SettingLevel level, const char *name)
{
    return only_value(name) != NULL || (level == SETTING_LEVEL_QUERY && is_tuning(name));
}

Status foreign_setting_check(const char *name, const char *value, Error *err)
{
    const char *only = only_value(name);
    if (only == NULL || strcasecmp(value, only) == 0)
        return STATUS_OK;
    error_fill(err, ERROR_REQUEST, (Span){0}, "weir always behaves as with %s=%s", name, only);
    return error_hint(err, "Remove the setting.");
}
