#include "base/setting_table.h"

#include "base/suggest.h"

#define STREAMS_PREFIX "ksql.streams."
#define REGISTRY_PREFIX "ksql.schema.registry."
#define PROCESSING_LOG_PREFIX "ksql.logging.processing."
#define MEBIBYTE (INT64_C(1) << 20)

const SettingDef setting_table[SETTING_COUNT] = {
    [SETTING_LISTENERS] =
        {
            .name = "listeners",
            .initial = "http://127.0.0.1:8088",
            .description = "The http:// or https:// address to serve on.",
        },
    [SETTING_TLS_KEYSTORE] =
        {
            .name = "listener.https.ssl.keystore.location",
            .initial = "",
            .description = "The server's certificate chain, in PEM.",
        },
    [SETTING_TLS_KEY] =
        {
            .name = "listener.https.ssl.key.location",
            .initial = "",
            .description = "The key of the server's certificate, if it is in a file of its own.",
        },
    [SETTING_TLS_KEY_PASSWORD] =
        {
            .name = "listener.https.ssl.key.password",
            .initial = "",
            .is_secret = true,
            .description = "The password of that key, if it is encrypted.",
        },
    [SETTING_TLS_TRUSTSTORE] =
        {
            .name = "listener.https.ssl.truststore.location",
            .initial = "",
            .description =
                "The authorities, in PEM, of the other servers' certificates; else the system's.",
        },
    [SETTING_ADVERTISED_LISTENER] =
        {
            .name = "ksql.advertised.listener",
            .initial = "",
            .description =
                "The URL at which the other servers reach this one; else the listener's.",
        },
    [SETTING_PEER_TIMEOUT_MS] =
        {
            .name = "weir.cluster.timeout.ms",
            .kind = SETTING_KIND_NUMBER,
            .initial = "2000",
            .minimum = 100,
            .maximum = 600000,
            .description = "Another server that has not begun to answer by then counts as down.",
        },
    [SETTING_CLUSTER_STATUS] =
        {
            .name = "ksql.heartbeat.enable",
            .kind = SETTING_KIND_CHOICE,
            .initial = "",
            .choices = {"true", "false"},
            .description =
                "Whether /clusterStatus answers; else it does once there has been a second server.",
        },
    [SETTING_HTTP_MAX_CONNECTIONS] =
        {
            .name = "weir.http.max.connections",
            .kind = SETTING_KIND_NUMBER,
            .initial = "4096",
            .minimum = 1,
            .maximum = INT32_MAX,
            .description = "Open connections. One more is closed at once.",
        },
    [SETTING_HTTP_MAX_STREAMS] =
        {
            .name = "weir.http.max.streams",
            .kind = SETTING_KIND_NUMBER,
            .initial = "1024",
            .minimum = 1,
            .maximum = INT32_MAX,
            .description = "Open requests on one HTTP/2 connection. The client waits to send more.",
        },
    [SETTING_HTTP_MAX_HEADER_BYTES] =
        {
            .name = "weir.http.max.header.bytes",
            .kind = SETTING_KIND_BYTES,
            .initial = "32k",
            .minimum = 1024,
            .maximum = MEBIBYTE,
            .description = "The size of a request's URL and headers. More gets 431, or 414.",
        },
    [SETTING_HTTP_MAX_BODY_BYTES] =
        {
            .name = "weir.http.max.body.bytes",
            .kind = SETTING_KIND_BYTES,
            .initial = "64m",
            .minimum = 1024,
            .maximum = 1024 * MEBIBYTE,
            .description = "The size of a request's body, or of a line of /inserts-stream. More "
                           "gets 413, or an error for that row.",
        },
    [SETTING_HTTP_MAX_BUFFERED_BYTES] =
        {
            .name = "weir.http.max.buffered.bytes",
            .kind = SETTING_KIND_BYTES,
            .initial = "256m",
            .minimum = MEBIBYTE,
            .maximum = INT64_MAX,
            .description =
                "The heads, bodies and unsent acknowledgements of all requests together. "
                "It is raised to twice the largest body. More gets 429.",
        },
    [SETTING_HTTP_MAX_THREADS] =
        {
            .name = "weir.http.max.threads",
            .kind = SETTING_KIND_NUMBER,
            .initial = "1024",
            .minimum = 1,
            .maximum = 65536,
            .description = "Requests that are worked on at once; the rest wait. A query that waits "
                           "for rows is not one. Requests from other servers have as many again.",
        },
    [SETTING_HTTP_REQUEST_TIMEOUT_MS] =
        {
            .name = "weir.http.request.timeout.ms",
            .kind = SETTING_KIND_NUMBER,
            .initial = "30000",
            .minimum = 1,
            .maximum = INT32_MAX,
            .description =
                "The time for a handshake, for a request's head, and for each pause in its body.",
        },
    [SETTING_HTTP_IDLE_SECONDS] =
        {
            .name = "ksql.idle.connection.timeout.seconds",
            .kind = SETTING_KIND_NUMBER,
            .initial = "86400",
            .minimum = 1,
            .maximum = INT32_MAX,
            .description = "How long a client may send no request, send no row to /inserts-stream, "
                           "or leave a reply unread.",
        },
    [SETTING_DATA_DIRECTORY] =
        {
            .name = STREAMS_PREFIX "state.dir",
            .alias = "state.dir",
            .initial = "weir-data",
            .description = "The data directory, for the catalog, state and the embedded log.",
        },
    [SETTING_QUERIES_FILE] =
        {
            .name = "ksql.queries.file",
            .initial = "",
            .description = "A file of statements to run at start-up. Clients then cannot change "
                           "the catalog.",
        },
    [SETTING_BOOTSTRAP_SERVERS] =
        {
            .name = "bootstrap.servers",
            .initial = "",
            .description = "Kafka brokers; empty for the embedded log.",
        },
    [SETTING_SERVICE_ID] =
        {
            .name = "ksql.service.id",
            .kind = SETTING_KIND_NAME,
            .initial = "default_",
            .description = "Names the command topic, groups and internal topics.",
        },
    [SETTING_INSTANCE_ID] =
        {
            .name = "group.instance.id",
            .alias = "consumer.group.instance.id",
            .kind = SETTING_KIND_NAME,
            .initial = "",
            .description = "This server's name in Kafka; else a random one.",
        },
    [SETTING_GROUP_PROTOCOL] =
        {
            .name = "group.protocol",
            .kind = SETTING_KIND_CHOICE,
            .initial = "classic",
            .choices = {"classic", "consumer"},
            .description = "With consumer, the broker assigns partitions. That "
                           "needs librdkafka 2.12 and Kafka 4.",
        },
    [SETTING_STANDBY_REPLICAS] =
        {
            .name = "num.standby.replicas",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_NUMBER,
            .initial = "0",
            .maximum = 1000,
            .description = "How many other servers keep a warm copy of each task's state.",
        },
    [SETTING_STANDBY_READS] =
        {
            .name = "ksql.query.pull.enable.standby.reads",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "true",
            .choices = {"true", "false"},
            .description = "Whether a standby answers pull queries for an owner that is down.",
        },
    [SETTING_STANDBY_LAG] =
        {
            .name = "ksql.query.pull.max.allowed.offset.lag",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_NUMBER,
            .initial = "9223372036854775807",
            .maximum = INT64_MAX,
            .description = "How many changelog offsets such a standby may be behind.",
        },
    [SETTING_VERIFY_STORES] =
        {
            .name = "weir.state.verify",
            .kind = SETTING_KIND_CHOICE,
            .initial = "true",
            .choices = {"true", "false"},
            .description = "Whether stores are checked for damage at start.",
        },
    [SETTING_WORKERS] =
        {
            .name = "num.stream.threads",
            .kind = SETTING_KIND_NUMBER,
            .minimum = 1,
            .maximum = 1024,
            .description = "Worker threads, shared by all queries.",
        },
    [SETTING_MEMORY_LIMIT] =
        {
            .name = "weir.memory.limit",
            .kind = SETTING_KIND_BYTES,
            .initial = "1g",
            .minimum = 16 * MEBIBYTE,
            .maximum = INT64_MAX,
            .description = "Sizes the state caches and the Kafka buffers.",
        },
    [SETTING_PULL_MEMORY_LIMIT] =
        {
            .name = "weir.pull.memory.limit",
            .kind = SETTING_KIND_BYTES,
            .initial = "64m",
            .minimum = MEBIBYTE,
            .maximum = INT64_MAX,
            .description = "The most that one pull query may take to group and sort.",
        },
    [SETTING_LOG_LEVEL] =
        {
            .name = "weir.log.level",
            .kind = SETTING_KIND_CHOICE,
            .initial = "info",
            .choices = {"debug", "info", "warn", "error"},
            .description = "The least level of message that is logged.",
        },
    [SETTING_LOG_FORMAT] =
        {
            .name = "weir.log.format",
            .kind = SETTING_KIND_CHOICE,
            .initial = "text",
            .choices = {"text", "json"},
            .description = "Each message as a line of text, or a JSON object.",
        },
    [SETTING_AUTHENTICATION_METHOD] =
        {
            .name = "authentication.method",
            .kind = SETTING_KIND_CHOICE,
            .initial = "",
            .choices = {"NONE", "BASIC"},
            .description = "Unset: BASIC if there is a password file.",
        },
    [SETTING_AUTHENTICATION_REALM] =
        {
            .name = "authentication.realm",
            .kind = SETTING_KIND_NAME,
            .initial = "weir",
            .description = "The name that a password prompt shows.",
        },
    [SETTING_PASSWORD_FILE] =
        {
            .name = "weir.authentication.file",
            .initial = "",
            .description = "A file of users, as `weir password` prints them. With it, requests "
                           "need a password.",
        },
    [SETTING_ALLOWED_ORIGINS] =
        {
            .name = "access.control.allow.origin",
            .initial = "",
            .description = "The web origins that may call the server, or *.",
        },
    [SETTING_DENIED_OVERRIDES] =
        {
            .name = "ksql.properties.overrides.denylist",
            .initial = "",
            .description = "Settings of queries that no request may set.",
        },
    [SETTING_MAX_PERSISTENT_QUERIES] =
        {
            .name = "ksql.query.persistent.active.limit",
            .kind = SETTING_KIND_NUMBER,
            .initial = "2147483647",
            .maximum = INT32_MAX,
            .description =
                "How many persistent queries there may be. A statement for one more is refused.",
        },
    [SETTING_TABLE_SCANS] =
        {
            .name = "ksql.query.pull.table.scan.enabled",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "true",
            .choices = {"true", "false"},
            .description = "Whether a pull query may read a whole table.",
        },
    [SETTING_INTERNAL_TOPIC_REPLICAS] =
        {
            .name = "ksql.internal.topic.replicas",
            .alias = "replication.factor",
            .kind = SETTING_KIND_NUMBER,
            .initial = "0",
            .maximum = INT16_MAX,
            .description = "Copies of the command topic and of queries' internal topics; 0 for the "
                           "cluster's default.",
        },
    [SETTING_MAX_PUSH_QUERIES] =
        {
            .name = "ksql.max.push.queries",
            .kind = SETTING_KIND_NUMBER,
            .initial = "100",
            .maximum = INT32_MAX,
            .description = "How many push queries may be open at once.",
        },
    [SETTING_PROCESSING_GUARANTEE] =
        {
            .name = "processing.guarantee",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "at_least_once",
            .choices = {"at_least_once", "exactly_once_v2", "exactly_once"},
            .description = "Whether a crash may repeat results on Kafka. The embedded log is "
                           "always exactly-once.",
        },
    [SETTING_COMMIT_INTERVAL_MS] =
        {
            .name = "commit.interval.ms",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_NUMBER,
            .initial = "100",
            .maximum = INT32_MAX,
            .description = "The least time from the end of a query's commit to the next.",
        },
    [SETTING_CACHE_BYTES] =
        {
            .name = "cache.max.bytes.buffering",
            .alias = "statestore.cache.max.bytes",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_BYTES,
            .initial = "10000000",
            .maximum = INT64_MAX,
            .description = "With 0, a table emits every update; otherwise the last for each key in "
                           "each commit.",
        },
    [SETTING_AUTO_OFFSET_RESET] =
        {
            .name = "auto.offset.reset",
            .alias = "consumer.auto.offset.reset",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "",
            .choices = {"earliest", "latest"},
            .description =
                "Where a new query starts to read. Unset: streams at latest, tables at earliest.",
        },
    [SETTING_DEFAULT_KEY_FORMAT] =
        {
            .name = "ksql.persistence.default.format.key",
            .level = SETTING_LEVEL_QUERY,
            .initial = "KAFKA",
            .description = "The key format of a source that gives no KEY_FORMAT.",
        },
    [SETTING_DEFAULT_VALUE_FORMAT] =
        {
            .name = "ksql.persistence.default.format.value",
            .level = SETTING_LEVEL_QUERY,
            .initial = "",
            .description = "The value format of a source that gives no VALUE_FORMAT.",
        },
    [SETTING_SINK_TOPIC_PREFIX] =
        {
            .name = "ksql.output.topic.name.prefix",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_NAME,
            .initial = "",
            .description = "Goes before the names of sink topics.",
        },
    [SETTING_WRAP_SINGLE_VALUES] =
        {
            .name = "ksql.persistence.wrap.single.values",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "",
            .choices = {"true", "false"},
            .description = "The default of WRAP_SINGLE_VALUE. Unset: the format's.",
        },
    [SETTING_CREATE_OR_REPLACE] =
        {
            .name = "ksql.create.or.replace.enabled",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "true",
            .choices = {"true", "false"},
            .description = "Whether CREATE OR REPLACE is allowed.",
        },
    [SETTING_FAIL_ON_BAD_TIMESTAMP] =
        {
            .name = "ksql.timestamp.throw.on.invalid",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "false",
            .choices = {"true", "false"},
            .shapes_plans = true,
            .description = "A record with a bad time fails its query.",
        },
    [SETTING_COLLECT_LIST_LIMIT] =
        {
            .name = "ksql.functions.collect_list.limit",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_NUMBER,
            .initial = "1000",
            .minimum = 1,
            .maximum = INT32_MAX,
            .shapes_plans = true,
            .description = "The most values that COLLECT_LIST keeps.",
        },
    [SETTING_COLLECT_SET_LIMIT] =
        {
            .name = "ksql.functions.collect_set.limit",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_NUMBER,
            .initial = "1000",
            .minimum = 1,
            .maximum = INT32_MAX,
            .shapes_plans = true,
            .description = "The most values that COLLECT_SET keeps.",
        },
    [SETTING_SCHEMA_COMPATIBILITY] =
        {
            .name = "weir.schema.compatibility",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "backward",
            .choices = {"backward", "none"},
            .description = "What the built-in registry asks of a new version.",
        },
    [SETTING_ON_ERROR] =
        {
            .name = "weir.on.error",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "",
            .choices = {"dead_letter", "skip", "fail"},
            .description = "The policy for each of the three kinds of error whose own is unset.",
        },
    [SETTING_ON_DESERIALIZATION_ERROR] =
        {
            .name = "weir.on.deserialization.error",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "",
            .choices = {"dead_letter", "skip", "fail"},
            .description = "The policy for a record that does not decode. Unset: dead_letter.",
        },
    [SETTING_ON_PROCESSING_ERROR] =
        {
            .name = "weir.on.processing.error",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "",
            .choices = {"null", "dead_letter", "skip", "fail"},
            .description = "The policy for an expression that fails. Unset: null.",
        },
    [SETTING_ON_PRODUCTION_ERROR] =
        {
            .name = "weir.on.production.error",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "",
            .choices = {"dead_letter", "skip", "fail"},
            .description = "The policy for a result that cannot be written. Unset: fail.",
        },
    [SETTING_FAIL_ON_DESERIALIZATION] =
        {
            .name = "ksql.fail.on.deserialization.error",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "false",
            .choices = {"true", "false"},
            .description = "True makes fail the default policy for a record that does not decode.",
        },
    [SETTING_FAIL_ON_PRODUCTION] =
        {
            .name = "ksql.fail.on.production.error",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_CHOICE,
            .initial = "true",
            .choices = {"true", "false"},
            .description =
                "False makes skip the default policy for a result that cannot be written.",
        },
    [SETTING_DEAD_LETTER_TOPIC] =
        {
            .name = "errors.dead.letter.queue.topic.name",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_NAME,
            .initial = "",
            .description = "The topic for dead letters. Unset: each query has its own.",
        },
    [SETTING_RETRY_ATTEMPTS] =
        {
            .name = "weir.retry.attempts",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_NUMBER,
            .initial = "0",
            .maximum = INT32_MAX,
            .description = "Further tries before an error policy applies.",
        },
    [SETTING_RETRY_BACKOFF_MS] =
        {
            .name = "weir.retry.backoff.ms",
            .level = SETTING_LEVEL_QUERY,
            .kind = SETTING_KIND_NUMBER,
            .initial = "100",
            .maximum = INT32_MAX,
            .description = "The wait before each further try.",
        },
    [SETTING_PROCESSING_LOG_CREATES_TOPIC] =
        {
            .name = PROCESSING_LOG_PREFIX "topic.auto.create",
            .kind = SETTING_KIND_CHOICE,
            .initial = "false",
            .choices = {"true", "false"},
            .description = "Creates the processing log's topic.",
        },
    [SETTING_PROCESSING_LOG_TOPIC] =
        {
            .name = PROCESSING_LOG_PREFIX "topic.name",
            .kind = SETTING_KIND_NAME,
            .initial = "",
            .description =
                "The processing log's topic. Unset: the service id and ksql_processing_log.",
        },
    [SETTING_PROCESSING_LOG_PARTITIONS] =
        {
            .name = PROCESSING_LOG_PREFIX "topic.partitions",
            .kind = SETTING_KIND_NUMBER,
            .initial = "1",
            .minimum = 1,
            .maximum = INT16_MAX,
            .description = "The partitions of the processing log's topic, if it is created.",
        },
    [SETTING_PROCESSING_LOG_REPLICAS] =
        {
            .name = PROCESSING_LOG_PREFIX "topic.replication.factor",
            .kind = SETTING_KIND_NUMBER,
            .initial = "0",
            .maximum = INT16_MAX,
            .description = "The copies of the processing log's topic; 0 for the cluster's default.",
        },
    [SETTING_PROCESSING_LOG_CREATES_STREAM] =
        {
            .name = PROCESSING_LOG_PREFIX "stream.auto.create",
            .kind = SETTING_KIND_CHOICE,
            .initial = "false",
            .choices = {"true", "false"},
            .description = "Declares a stream on the processing log.",
        },
    [SETTING_PROCESSING_LOG_STREAM] =
        {
            .name = PROCESSING_LOG_PREFIX "stream.name",
            .initial = "KSQL_PROCESSING_LOG",
            .description = "The name of the processing log's stream.",
        },
    [SETTING_PROCESSING_LOG_INCLUDES_ROWS] =
        {
            .name = PROCESSING_LOG_PREFIX "rows.include",
            .kind = SETTING_KIND_CHOICE,
            .initial = "false",
            .choices = {"true", "false"},
            .description = "Whether the processing log's messages hold the data at fault.",
        },
    [SETTING_REGISTRY_URL] =
        {
            .name = REGISTRY_PREFIX "url",
            .initial = "",
            .description = "The schema registry; empty for the built-in one. Several, with commas "
                           "between, are tried in turn. A URL may have a path, and user:password@.",
        },
    [SETTING_REGISTRY_CREDENTIALS_SOURCE] =
        {
            .name = REGISTRY_PREFIX "basic.auth.credentials.source",
            .kind = SETTING_KIND_CHOICE,
            .choices = {"URL", "USER_INFO"},
            .initial = "",
            .description = "Where the registry's user and password are. If given, it must agree "
                           "with where they are.",
        },
    [SETTING_REGISTRY_USER_INFO] =
        {
            .name = REGISTRY_PREFIX "basic.auth.user.info",
            .initial = "",
            .is_secret = true,
            .description = "user:password, for the registry.",
        },
    [SETTING_REGISTRY_TRUSTSTORE] =
        {
            .name = REGISTRY_PREFIX "ssl.truststore.location",
            .initial = "",
            .description = "Certificates to trust for the registry, in place of the system's.",
        },
    [SETTING_REGISTRY_TRUSTSTORE_TYPE] =
        {
            .name = REGISTRY_PREFIX "ssl.truststore.type",
            .kind = SETTING_KIND_CHOICE,
            .choices = {"PEM"},
            .initial = "PEM",
            .description = "The format of the registry's truststore.",
        },
    [SETTING_REGISTRY_KEYSTORE] =
        {
            .name = REGISTRY_PREFIX "ssl.keystore.location",
            .initial = "",
            .description = "A certificate and key to show the registry.",
        },
    [SETTING_REGISTRY_KEYSTORE_TYPE] =
        {
            .name = REGISTRY_PREFIX "ssl.keystore.type",
            .kind = SETTING_KIND_CHOICE,
            .choices = {"PEM", "PKCS12"},
            .initial = "PEM",
            .description = "The format of the registry's keystore.",
        },
    [SETTING_REGISTRY_KEYSTORE_PASSWORD] =
        {
            .name = REGISTRY_PREFIX "ssl.keystore.password",
            .initial = "",
            .is_secret = true,
            .description = "The password of a PKCS12 keystore.",
        },
    [SETTING_REGISTRY_KEY_PASSWORD] =
        {
            .name = REGISTRY_PREFIX "ssl.key.password",
            .initial = "",
            .is_secret = true,
            .description = "The password of an encrypted key in a PEM keystore.",
        },
    [SETTING_REGISTRY_IDENTIFICATION] =
        {
            .name = REGISTRY_PREFIX "ssl.endpoint.identification.algorithm",
            .kind = SETTING_KIND_CHOICE,
            .choices = {"https", ""},
            .initial = "https",
            .description = "Empty to leave the registry's name unchecked.",
        },
    [SETTING_REGISTRY_CONNECT_TIMEOUT_MS] =
        {
            .name = REGISTRY_PREFIX "http.connect.timeout.ms",
            .kind = SETTING_KIND_NUMBER,
            .minimum = 1,
            .maximum = 600000,
            .initial = "5000",
            .description = "The time for connecting to the registry.",
        },
    [SETTING_REGISTRY_READ_TIMEOUT_MS] =
        {
            .name = REGISTRY_PREFIX "http.read.timeout.ms",
            .kind = SETTING_KIND_NUMBER,
            .minimum = 1,
            .maximum = 600000,
            .initial = "10000",
            .description = "The time for the registry's reply.",
        },
};

static bool has_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

const char *setting_bare_name(const char *name)
{
    return has_prefix(name, STREAMS_PREFIX) ? name + strlen(STREAMS_PREFIX) : name;
}

const SettingDef *setting_table_find(const char *name)
{
    const char *bare = setting_bare_name(name);
    for (const SettingDef *def = setting_table; def < setting_table + SETTING_COUNT; def++) {
        if (strcmp(def->name, bare) == 0 || (def->alias != NULL && strcmp(def->alias, bare) == 0))
            return def;
    }
    return NULL;
}

bool setting_is_for_clients(const char *name)
{
    static const char *const prefixes[] = {"consumer.", "producer.", "security.", "sasl.", "ssl."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (has_prefix(setting_bare_name(name), prefixes[i]))
            return true;
    }
    return false;
}

/* Whether `whole` is `name` with a first part, such as "ksql.", before it. */
static bool lacks_first_part(const char *name, const char *whole)
{
    const char *dot = strchr(whole, '.');
    return dot != NULL && strcmp(dot + 1, name) == 0;
}

const char *setting_table_suggest(const char *name)
{
    static const char *const client_names[] = {
        "security.protocol", "sasl.mechanism", "sasl.jaas.config", "sasl.username", "sasl.password",
    };
    Suggestion suggestion = {.typed = setting_bare_name(name)};
    for (const SettingDef *def = setting_table; def < setting_table + SETTING_COUNT; def++) {
        if (lacks_first_part(suggestion.typed, def->name) ||
            lacks_first_part(def->name, suggestion.typed))
            return def->name;
        suggestion_offer(&suggestion, def->name);
        if (def->alias != NULL)
            suggestion_offer(&suggestion, def->alias);
    }
    for (size_t i = 0; i < COUNT_OF(client_names); i++)
        suggestion_offer(&suggestion, client_names[i]);
    return suggestion.best;
}
