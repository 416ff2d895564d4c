#include "cli/server/ksqldb_settings.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* The first group that has a name decides. */
const KsqldbSettings ksqldb_settings[] = {
    {
        .names = "ksql.authentication.plugin.class rest.servlet.initializor.classes "
                 "confluent.metadata.* public.key.path",
        .reason = "weir has no authentication plug-ins or tokens",
        .remedy = "Give users passwords with weir.authentication.file.",
    },
    {
        .names = "ksql.security.extension.class ksql.access.validator.enable",
        .reason = "weir does not check a user's rights to topics",
        .remedy =
            "Limit the server's own Kafka user with ACLs, and give people the read-only role.",
        .harmless_values = "off auto",
    },
    {
        .names =
            "ssl.client.auth ssl.client.authentication ksql.internal.ssl.client.authentication",
        .reason = "weir asks clients for no certificate",
        .remedy = "Check certificates in a proxy, or use weir.authentication.file.",
        .harmless_values = "false none",
    },
    {
        .names = "ksql.readonly.topics",
        .reason = "weir writes to any topic that Kafka lets it",
        .remedy = "Protect the topics with Kafka's ACLs.",
    },
    {
        .names = "config.providers",
        .reason = "weir would take a ${provider:...} placeholder for the value itself",
        .remedy = "Put secrets in the file, or in WEIR_* environment variables.",
    },
    {
        .names = "ksql.schema.registry.bearer.auth.*",
        .reason = "weir sends the schema registry no tokens",
        .remedy = "Use ksql.schema.registry.basic.auth.user.info.",
    },
    {
        .names = "authentication.roles authentication.skip.paths ksql.authorization.cache.*",
        .reason = "users and their roles are in weir.authentication.file",
    },
    {
        .names = "access.control.allow.methods access.control.allow.headers",
        .reason = "an origin that is allowed may call every route",
    },
    {
        .names = "ksql.internal.topic.min.insync.replicas topic.*",
        .reason = "weir configures its internal topics, and they take the brokers' "
                  "min.insync.replicas",
    },
    {
        .names = "ksql.sink.partitions ksql.sink.replicas "
                 "ksql.sink.window.change.log.additional.retention",
        .reason = "a sink follows its source, unless its WITH list says otherwise",
    },
    {
        .names = "ksql.extension.dir ksql.udf.* ksql.udfs.enabled",
        .reason = "Java functions are not loaded; --extension-dir is for native plug-ins",
    },
    {
        .names = "ksql.connect.*",
        .reason = "weir has no connectors",
    },
    {
        .names = "rocksdb.* ksql.plugins.rocksdb.*",
        .reason = "state is in LMDB, and weir.memory.limit sizes its caches",
    },
    {
        .names = "*interceptor.classes *confluent.monitoring.* metric.reporters metrics.* "
                 "ksql.metrics.* confluent.support.* confluent.telemetry.* ksql.endpoint.logging.* "
                 "ksql.query.pull.metrics.enabled",
        .reason = "weir's metrics are at /metrics, and it sends none anywhere",
    },
    {
        .names = "ksql.query.pull.max.qps ksql.query.pull.max.concurrent.requests "
                 "ksql.query.*.max.hourly.bandwidth.megabytes ksql.server.command.topic.rate.limit",
        .reason = "weir limits no rates; weir.http.max.threads bounds the requests under way",
    },
    {
        .names = "confluent.license confluent.topic.*",
        .reason = "weir needs no licence key",
    },
    {
        .names = "client.id",
        .reason = "weir names its Kafka clients after ksql.service.id",
    },
    {
        .names = "ksql.hidden.topics",
        .reason = "SHOW TOPICS hides only internal topics",
    },
    {
        .names = "ksql.metastore.backup.location ksql.enable.metastore.backup",
        .reason = "the catalog is rebuilt from the command topic alone",
    },
    {
        .names = "host.name ksql.internal.listener ksql.heartbeat.*.ms ksql.heartbeat.*.size "
                 "ksql.lag.reporting.* "
                 "acceptable.recovery.lag max.warmup.replicas probing.rebalance.interval.ms",
        .reason = "it tunes how ksqlDB's own servers work together",
    },
    {
        .names = "*ssl.protocol *ssl.enabled.protocols *ssl.keymanager.algorithm "
                 "*ssl.trustmanager.algorithm ssl.keystore.reload "
                 "ksql.schema.registry.ssl.truststore.password",
        .reason = "it is for Java's TLS",
    },
    {
        .names = "*max.block.ms *buffer.memory *max.request.size *max.poll.records "
                 "*fetch.max.wait.ms *default.api.timeout.ms *client.dns.lookup *send.buffer.bytes "
                 "*receive.buffer.bytes admin.* main.consumer.* restore.consumer.* "
                 "global.consumer.* *confluent.batch.expiry.ms",
        .reason = "it tunes the Java client, and weir uses librdkafka",
    },
    {
        .names = "retries retry.backoff.ms reconnect.backoff.* metadata.max.age.ms "
                 "connections.max.idle.ms delivery.timeout.ms heartbeat.interval.ms client.rack",
        .reason = "it reaches librdkafka only with consumer. or producer. in front",
    },
    {
        .names = "ksql.server.* ksql.verticle.instances ksql.worker.pool.size ksql.query.push.v2.* "
                 "ksql.query.pull.*thread.pool.size ksql.query.error.max.queue.size "
                 "ksql.query.status.running.threshold.seconds ksql.query.transient.max.bytes.* "
                 "ksql.query.persistent.max.bytes.* task.timeout.ms state.cleanup.delay.ms",
        .reason = "it tunes a part of ksqlDB that weir does not have",
    },
    {0},
};

/* In any letter case. */
static bool matches_any(const char *patterns, const char *text)
{
    char *copy = memory_copy_text(patterns);
    bool matches = false;
    for (char *rest = copy; rest != NULL && !matches;)
        matches = fnmatch(strsep(&rest, " "), text, FNM_CASEFOLD) == 0;
    free(copy);
    return matches;
}

const KsqldbSettings *ksqldb_settings_find(const char *name)
{
    for (const KsqldbSettings *group = ksqldb_settings; group->names != NULL; group++) {
        if (matches_any(group->names, name))
            return group;
    }
    return NULL;
}

bool ksqldb_settings_refuse(const KsqldbSettings *group, const char *value)
{
    return group->remedy != NULL && value[0] != '\0' &&
           (group->harmless_values == NULL || !matches_any(group->harmless_values, value));
}

bool ksqldb_setting_is_for_producers(const char *name)
{
    return matches_any("acks batch.size compression.type linger.ms", name);
}
