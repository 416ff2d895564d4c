#include "base/settings.h"

#include <inttypes.h>
#include <sched.h>
#include <strings.h>

#include "base/check.h"
#include "base/foreign_settings.h"
#include "base/suggest.h"
#include "base/text_number.h"
#include "base/utf8.h"
#include "base/vector.h"

typedef enum SettingKind {
    KIND_TEXT,
    KIND_NAME,   /* Letters, digits, '.', '_' and '-': it becomes part of topic names. */
    KIND_CHOICE, /* In any letter case. */
    KIND_NUMBER,
    KIND_BYTES, /* A number that may end in k, m or g. */
} SettingKind;

typedef struct SettingDef {
    const char *name;
    const char *alias;
    SettingLevel level;
    SettingKind kind;
    const char *initial;
    const char *choices[5];
    int64_t minimum;
    int64_t maximum;
    bool shapes_plans;
    bool is_secret;
    const char *description;
} SettingDef;

#define STREAMS_PREFIX "ksql.streams."
#define REGISTRY_PREFIX "ksql.schema.registry."
#define PROCESSING_LOG_PREFIX "ksql.logging.processing."
#define MEBIBYTE (INT64_C(1) << 20)

static const SettingDef definitions[SETTING_COUNT] = {
    [SETTING_LISTENERS] = {.name = "listeners",
                           .initial = "http://127.0.0.1:8088",
                           .description = "The http:// or https:// address to serve on."},
    [SETTING_TLS_KEYSTORE] = {.name = "listener.https.ssl.keystore.location",
                              .initial = "",
                              .description = "The server's certificate chain, in PEM."},
    [SETTING_TLS_KEY] = {.name = "listener.https.ssl.key.location",
                         .initial = "",
                         .description = "Its key, if that is in another file."},
    [SETTING_TLS_KEY_PASSWORD] = {.name = "listener.https.ssl.key.password",
                                  .initial = "",
                                  .is_secret = true,
                                  .description = "For an encrypted key."},
    [SETTING_TLS_TRUSTSTORE] =
        {.name = "listener.https.ssl.truststore.location",
         .initial = "",
         .description =
             "The authorities, in PEM, of the other servers' certificates; else the system's."},
    [SETTING_ADVERTISED_LISTENER] =
        {.name = "ksql.advertised.listener",
         .initial = "",
         .description = "The URL at which the other servers reach this one; else the listener's."},
    [SETTING_PEER_TIMEOUT_MS] =
        {.name = "weir.cluster.timeout.ms",
         .kind = KIND_NUMBER,
         .initial = "2000",
         .minimum = 100,
         .maximum = 600000,
         .description = "Another server that has not begun to answer by then counts as down."},
    [SETTING_CLUSTER_STATUS] =
        {.name = "ksql.heartbeat.enable",
         .kind = KIND_CHOICE,
         .initial = "",
         .choices = {"true", "false"},
         .description =
             "Whether /clusterStatus answers; else it does once there has been a second server."},
    [SETTING_HTTP_MAX_CONNECTIONS] = {.name = "weir.http.max.connections",
                                      .kind = KIND_NUMBER,
                                      .initial = "4096",
                                      .minimum = 1,
                                      .maximum = INT32_MAX,
                                      .description = "More than this are closed at once."},
    [SETTING_HTTP_MAX_STREAMS] = {.name = "weir.http.max.streams",
                                  .kind = KIND_NUMBER,
                                  .initial = "1024",
                                  .minimum = 1,
                                  .maximum = INT32_MAX,
                                  .description = "Open requests on one HTTP/2 connection."},
    [SETTING_HTTP_MAX_HEADER_BYTES] = {.name = "weir.http.max.header.bytes",
                                       .kind = KIND_BYTES,
                                       .initial = "32k",
                                       .minimum = 1024,
                                       .maximum = MEBIBYTE,
                                       .description = "Of a request's URL and headers."},
    [SETTING_HTTP_MAX_BODY_BYTES] = {.name = "weir.http.max.body.bytes",
                                     .kind = KIND_BYTES,
                                     .initial = "64m",
                                     .minimum = 1024,
                                     .maximum = 1024 * MEBIBYTE,
                                     .description = "Of a request's body, or an inserted row."},
    [SETTING_HTTP_MAX_THREADS] = {.name = "weir.http.max.threads",
                                  .kind = KIND_NUMBER,
                                  .initial = "1024",
                                  .minimum = 1,
                                  .maximum = 65536,
                                  .description = "Requests that are worked on at once."},
    [SETTING_HTTP_REQUEST_TIMEOUT_MS] = {.name = "weir.http.request.timeout.ms",
                                         .kind = KIND_NUMBER,
                                         .initial = "30000",
                                         .minimum = 1,
                                         .maximum = INT32_MAX,
                                         .description =
                                             "For a request's head, or a pause in its body."},
    [SETTING_HTTP_IDLE_SECONDS] = {.name = "ksql.idle.connection.timeout.seconds",
                                   .kind = KIND_NUMBER,
                                   .initial = "86400",
                                   .minimum = 1,
                                   .maximum = INT32_MAX,
                                   .description = "For a client that neither asks nor reads."},
    [SETTING_DATA_DIRECTORY] = {.name = STREAMS_PREFIX "state.dir",
                                .alias = "state.dir",
                                .initial = "weir-data",
                                .description = "Holds the catalog, state and embedded log."},
    [SETTING_BOOTSTRAP_SERVERS] = {.name = "bootstrap.servers",
                                   .initial = "",
                                   .description = "Kafka brokers; empty for the embedded log."},
    [SETTING_SERVICE_ID] = {.name = "ksql.service.id",
                            .kind = KIND_NAME,
                            .initial = "default_",
                            .description = "Names the command topic, groups and internal topics."},
    [SETTING_INSTANCE_ID] = {.name = "group.instance.id",
                             .alias = "consumer.group.instance.id",
                             .kind = KIND_NAME,
                             .initial = "",
                             .description = "This server's name in Kafka; else a random one."},
    [SETTING_GROUP_PROTOCOL] = {.name = "group.protocol",
                                .kind = KIND_CHOICE,
                                .initial = "classic",
                                .choices = {"classic", "consumer"},
                                .description = "With consumer, the broker assigns partitions. That "
                                               "needs librdkafka 2.12 and Kafka 4."},
    [SETTING_STANDBY_REPLICAS] =
        {.name = "num.standby.replicas",
         .level = SETTING_LEVEL_QUERY,
         .kind = KIND_NUMBER,
         .initial = "0",
         .maximum = 1000,
         .description = "How many other servers keep a warm copy of each task's state."},
    [SETTING_STANDBY_READS] =
        {.name = "ksql.query.pull.enable.standby.reads",
         .level = SETTING_LEVEL_QUERY,
         .kind = KIND_CHOICE,
         .initial = "true",
         .choices = {"true", "false"},
         .description = "Whether a standby answers pull queries for an owner that is down."},
    [SETTING_STANDBY_LAG] = {.name = "ksql.query.pull.max.allowed.offset.lag",
                             .level = SETTING_LEVEL_QUERY,
                             .kind = KIND_NUMBER,
                             .initial = "9223372036854775807",
                             .maximum = INT64_MAX,
                             .description =
                                 "How many changelog offsets such a standby may be behind."},
    [SETTING_VERIFY_STORES] = {.name = "weir.state.verify",
                               .kind = KIND_CHOICE,
                               .initial = "true",
                               .choices = {"true", "false"},
                               .description = "Whether stores are checked for damage at start."},
    [SETTING_WORKERS] = {.name = "num.stream.threads",
                         .kind = KIND_NUMBER,
                         .minimum = 1,
                         .maximum = 1024,
                         .description = "Worker threads, shared by all queries."},
    [SETTING_MEMORY_LIMIT] = {.name = "weir.memory.limit",
                              .kind = KIND_BYTES,
                              .initial = "1g",
                              .minimum = 16 * MEBIBYTE,
                              .maximum = INT64_MAX,
                              .description = "Sizes the state caches and the Kafka buffers."},
    [SETTING_PULL_MEMORY_LIMIT] = {.name = "weir.pull.memory.limit",
                                   .kind = KIND_BYTES,
                                   .initial = "64m",
                                   .minimum = MEBIBYTE,
                                   .maximum = INT64_MAX,
                                   .description =
                                       "The most that one pull query may take to group and sort."},
    [SETTING_LOG_LEVEL] = {.name = "weir.log.level",
                           .kind = KIND_CHOICE,
                           .initial = "info",
                           .choices = {"debug", "info", "warn", "error"},
                           .description = "The least level of message that is logged."},
    [SETTING_LOG_FORMAT] = {.name = "weir.log.format",
                            .kind = KIND_CHOICE,
                            .initial = "text",
                            .choices = {"text", "json"},
                            .description = "Each message as a line of text, or a JSON object."},
    [SETTING_AUTHENTICATION_METHOD] = {.name = "authentication.method",
                                       .kind = KIND_CHOICE,
                                       .initial = "",
                                       .choices = {"NONE", "BASIC"},
                                       .description = "Unset: BASIC if there is a password file."},
    [SETTING_AUTHENTICATION_REALM] = {.name = "authentication.realm",
                                      .kind = KIND_NAME,
                                      .initial = "weir",
                                      .description = "The name that a password prompt shows."},
    [SETTING_PASSWORD_FILE] = {.name = "weir.authentication.file",
                               .initial = "",
                               .description = "Users, as `weir password` prints them."},
    [SETTING_ALLOWED_ORIGINS] = {.name = "access.control.allow.origin",
                                 .initial = "",
                                 .description = "The web origins that may call the server, or *."},
    [SETTING_DENIED_OVERRIDES] = {.name = "ksql.properties.overrides.denylist",
                                  .initial = "",
                                  .description = "Settings of queries that no request may set."},
    [SETTING_MAX_PERSISTENT_QUERIES] = {.name = "ksql.query.persistent.active.limit",
                                        .kind = KIND_NUMBER,
                                        .initial = "2147483647",
                                        .maximum = INT32_MAX,
                                        .description =
                                            "A statement that would pass it is refused."},
    [SETTING_TABLE_SCANS] = {.name = "ksql.query.pull.table.scan.enabled",
                             .level = SETTING_LEVEL_QUERY,
                             .kind = KIND_CHOICE,
                             .initial = "true",
                             .choices = {"true", "false"},
                             .description = "Whether a pull query may read a whole table."},
    [SETTING_INTERNAL_TOPIC_REPLICAS] = {.name = "ksql.internal.topic.replicas",
                                         .kind = KIND_NUMBER,
                                         .initial = "0",
                                         .maximum = INT16_MAX,
                                         .description = "0 takes the cluster's default."},
    [SETTING_MAX_PUSH_QUERIES] = {.name = "ksql.max.push.queries",
                                  .kind = KIND_NUMBER,
                                  .initial = "100",
                                  .maximum = INT32_MAX,
                                  .description = "How many push queries may be open at once."},
    [SETTING_PROCESSING_GUARANTEE] = {.name = "processing.guarantee",
                                      .level = SETTING_LEVEL_QUERY,
                                      .kind = KIND_CHOICE,
                                      .initial = "at_least_once",
                                      .choices = {"at_least_once", "exactly_once_v2",
                                                  "exactly_once"},
                                      .description = "On Kafka. The embedded log is exactly-once."},
    [SETTING_COMMIT_INTERVAL_MS] = {.name = "commit.interval.ms",
                                    .level = SETTING_LEVEL_QUERY,
                                    .kind = KIND_NUMBER,
                                    .initial = "100",
                                    .maximum = INT32_MAX,
                                    .description = "The least time between a query's commits."},
    [SETTING_CACHE_BYTES] = {.name = "cache.max.bytes.buffering",
                             .alias = "statestore.cache.max.bytes",
                             .level = SETTING_LEVEL_QUERY,
                             .kind = KIND_BYTES,
                             .initial = "10000000",
                             .maximum = INT64_MAX,
                             .description = "0 emits every table update; else one a key a commit."},
    [SETTING_AUTO_OFFSET_RESET] = {.name = "auto.offset.reset",
                                   .alias = "consumer.auto.offset.reset",
                                   .level = SETTING_LEVEL_QUERY,
                                   .kind = KIND_CHOICE,
                                   .initial = "",
                                   .choices = {"earliest", "latest"},
                                   .description = "Unset: streams at latest, tables at earliest."},
    [SETTING_DEFAULT_KEY_FORMAT] = {.name = "ksql.persistence.default.format.key",
                                    .level = SETTING_LEVEL_QUERY,
                                    .initial = "KAFKA",
                                    .description = "For a source that gives no KEY_FORMAT."},
    [SETTING_DEFAULT_VALUE_FORMAT] = {.name = "ksql.persistence.default.format.value",
                                      .level = SETTING_LEVEL_QUERY,
                                      .initial = "",
                                      .description = "For a source that gives no VALUE_FORMAT."},
    [SETTING_SINK_TOPIC_PREFIX] = {.name = "ksql.output.topic.name.prefix",
                                   .level = SETTING_LEVEL_QUERY,
                                   .kind = KIND_NAME,
                                   .initial = "",
                                   .description = "Goes before the names of sink topics."},
    [SETTING_WRAP_SINGLE_VALUES] = {.name = "ksql.persistence.wrap.single.values",
                                    .level = SETTING_LEVEL_QUERY,
                                    .kind = KIND_CHOICE,
                                    .initial = "",
                                    .choices = {"true", "false"},
                                    .description = "For a source with no WRAP_SINGLE_VALUE."},
    [SETTING_CREATE_OR_REPLACE] = {.name = "ksql.create.or.replace.enabled",
                                   .level = SETTING_LEVEL_QUERY,
                                   .kind = KIND_CHOICE,
                                   .initial = "true",
                                   .choices = {"true", "false"},
                                   .description = "Whether CREATE OR REPLACE is allowed."},
    [SETTING_FAIL_ON_BAD_TIMESTAMP] = {.name = "ksql.timestamp.throw.on.invalid",
                                       .level = SETTING_LEVEL_QUERY,
                                       .kind = KIND_CHOICE,
                                       .initial = "false",
                                       .choices = {"true", "false"},
                                       .shapes_plans = true,
                                       .description = "A record with a bad time fails its query."},
    [SETTING_COLLECT_LIST_LIMIT] = {.name = "ksql.functions.collect_list.limit",
                                    .level = SETTING_LEVEL_QUERY,
                                    .kind = KIND_NUMBER,
                                    .initial = "1000",
                                    .minimum = 1,
                                    .maximum = INT32_MAX,
                                    .shapes_plans = true,
                                    .description = "The most values that COLLECT_LIST keeps."},
    [SETTING_COLLECT_SET_LIMIT] = {.name = "ksql.functions.collect_set.limit",
                                   .level = SETTING_LEVEL_QUERY,
                                   .kind = KIND_NUMBER,
                                   .initial = "1000",
                                   .minimum = 1,
                                   .maximum = INT32_MAX,
                                   .shapes_plans = true,
                                   .description = "The most values that COLLECT_SET keeps."},
    [SETTING_SCHEMA_COMPATIBILITY] = {.name = "weir.schema.compatibility",
                                      .level = SETTING_LEVEL_QUERY,
                                      .kind = KIND_CHOICE,
                                      .initial = "backward",
                                      .choices = {"backward", "none"},
                                      .description =
                                          "What the built-in registry asks of a new version."},
    [SETTING_ON_ERROR] = {.name = "weir.on.error",
                          .level = SETTING_LEVEL_QUERY,
                          .kind = KIND_CHOICE,
                          .initial = "",
                          .choices = {"dead_letter", "skip", "fail"},
                          .description = "For each of the next three that is unset."},
    [SETTING_ON_DESERIALIZATION_ERROR] = {.name = "weir.on.deserialization.error",
                                          .level = SETTING_LEVEL_QUERY,
                                          .kind = KIND_CHOICE,
                                          .initial = "",
                                          .choices = {"dead_letter", "skip", "fail"},
                                          .description = "For a record that does not decode."},
    [SETTING_ON_PROCESSING_ERROR] = {.name = "weir.on.processing.error",
                                     .level = SETTING_LEVEL_QUERY,
                                     .kind = KIND_CHOICE,
                                     .initial = "",
                                     .choices = {"null", "dead_letter", "skip", "fail"},
                                     .description = "For an expression that fails."},
    [SETTING_ON_PRODUCTION_ERROR] = {.name = "weir.on.production.error",
                                     .level = SETTING_LEVEL_QUERY,
                                     .kind = KIND_CHOICE,
                                     .initial = "",
                                     .choices = {"dead_letter", "skip", "fail"},
                                     .description = "For a result that cannot be written."},
    [SETTING_FAIL_ON_DESERIALIZATION] = {.name = "ksql.fail.on.deserialization.error",
                                         .level = SETTING_LEVEL_QUERY,
                                         .kind = KIND_CHOICE,
                                         .initial = "false",
                                         .choices = {"true", "false"},
                                         .description = "True makes fail the default policy."},
    [SETTING_FAIL_ON_PRODUCTION] = {.name = "ksql.fail.on.production.error",
                                    .level = SETTING_LEVEL_QUERY,
                                    .kind = KIND_CHOICE,
                                    .initial = "true",
                                    .choices = {"true", "false"},
                                    .description = "False makes skip the default policy."},
    [SETTING_DEAD_LETTER_TOPIC] = {.name = "errors.dead.letter.queue.topic.name",
                                   .level = SETTING_LEVEL_QUERY,
                                   .kind = KIND_NAME,
                                   .initial = "",
                                   .description = "Unset: each query has its own."},
    [SETTING_RETRY_ATTEMPTS] = {.name = "weir.retry.attempts",
                                .level = SETTING_LEVEL_QUERY,
                                .kind = KIND_NUMBER,
                                .initial = "0",
                                .maximum = INT32_MAX,
                                .description = "Further tries before an error policy applies."},
    [SETTING_RETRY_BACKOFF_MS] = {.name = "weir.retry.backoff.ms",
                                  .level = SETTING_LEVEL_QUERY,
                                  .kind = KIND_NUMBER,
                                  .initial = "100",
                                  .maximum = INT32_MAX,
                                  .description = "The wait before each of those tries."},
    [SETTING_PROCESSING_LOG_CREATES_TOPIC] = {.name = PROCESSING_LOG_PREFIX "topic.auto.create",
                                              .kind = KIND_CHOICE,
                                              .initial = "false",
                                              .choices = {"true", "false"},
                                              .description = "Creates the processing log's topic."},
    [SETTING_PROCESSING_LOG_TOPIC] = {.name = PROCESSING_LOG_PREFIX "topic.name",
                                      .kind = KIND_NAME,
                                      .initial = "",
                                      .description =
                                          "Unset: the service id and ksql_processing_log."},
    [SETTING_PROCESSING_LOG_PARTITIONS] = {.name = PROCESSING_LOG_PREFIX "topic.partitions",
                                           .kind = KIND_NUMBER,
                                           .initial = "1",
                                           .minimum = 1,
                                           .maximum = INT16_MAX,
                                           .description = "Of that topic, if it is created."},
    [SETTING_PROCESSING_LOG_REPLICAS] = {.name = PROCESSING_LOG_PREFIX "topic.replication.factor",
                                         .kind = KIND_NUMBER,
                                         .initial = "0",
                                         .maximum = INT16_MAX,
                                         .description = "0 takes the cluster's default."},
    [SETTING_PROCESSING_LOG_CREATES_STREAM] = {.name = PROCESSING_LOG_PREFIX "stream.auto.create",
                                               .kind = KIND_CHOICE,
                                               .initial = "false",
                                               .choices = {"true", "false"},
                                               .description =
                                                   "Declares a stream on the processing log."},
    [SETTING_PROCESSING_LOG_STREAM] = {.name = PROCESSING_LOG_PREFIX "stream.name",
                                       .initial = "KSQL_PROCESSING_LOG",
                                       .description = "The name of that stream."},
    [SETTING_PROCESSING_LOG_INCLUDES_ROWS] = {.name = PROCESSING_LOG_PREFIX "rows.include",
                                              .kind = KIND_CHOICE,
                                              .initial = "false",
                                              .choices = {"true", "false"},
                                              .description =
                                                  "Whether its messages hold the data at fault."},
    [SETTING_REGISTRY_URL] = {.name = REGISTRY_PREFIX "url",
                              .initial = "",
                              .description = "The schema registry; empty for the built-in one."},
    [SETTING_REGISTRY_CREDENTIALS_SOURCE] = {.name =
                                                 REGISTRY_PREFIX "basic.auth.credentials.source",
                                             .kind = KIND_CHOICE,
                                             .choices = {"URL", "USER_INFO"},
                                             .initial = "",
                                             .description =
                                                 "Where the registry's user and password are."},
    [SETTING_REGISTRY_USER_INFO] = {.name = REGISTRY_PREFIX "basic.auth.user.info",
                                    .initial = "",
                                    .is_secret = true,
                                    .description = "user:password, for the registry."},
    [SETTING_REGISTRY_TRUSTSTORE] = {.name = REGISTRY_PREFIX "ssl.truststore.location",
                                     .initial = "",
                                     .description =
                                         "Certificates to trust, in place of the system's."},
    [SETTING_REGISTRY_TRUSTSTORE_TYPE] = {.name = REGISTRY_PREFIX "ssl.truststore.type",
                                          .kind = KIND_CHOICE,
                                          .choices = {"PEM"},
                                          .initial = "PEM",
                                          .description = "The format of that file."},
    [SETTING_REGISTRY_KEYSTORE] = {.name = REGISTRY_PREFIX "ssl.keystore.location",
                                   .initial = "",
                                   .description = "A certificate and key to show the registry."},
    [SETTING_REGISTRY_KEYSTORE_TYPE] = {.name = REGISTRY_PREFIX "ssl.keystore.type",
                                        .kind = KIND_CHOICE,
                                        .choices = {"PEM", "PKCS12"},
                                        .initial = "PEM",
                                        .description = "The format of that file."},
    [SETTING_REGISTRY_KEYSTORE_PASSWORD] = {.name = REGISTRY_PREFIX "ssl.keystore.password",
                                            .initial = "",
                                            .is_secret = true,
                                            .description = "For a PKCS12 keystore."},
    [SETTING_REGISTRY_KEY_PASSWORD] = {.name = REGISTRY_PREFIX "ssl.key.password",
                                       .initial = "",
                                       .is_secret = true,
                                       .description = "For an encrypted key in a PEM keystore."},
    [SETTING_REGISTRY_IDENTIFICATION] = {.name = REGISTRY_PREFIX
                                         "ssl.endpoint.identification.algorithm",
                                         .kind = KIND_CHOICE,
                                         .choices = {"https", ""},
                                         .initial = "https",
                                         .description =
                                             "Empty to leave the registry's name unchecked."},
    [SETTING_REGISTRY_CONNECT_TIMEOUT_MS] = {.name = REGISTRY_PREFIX "http.connect.timeout.ms",
                                             .kind = KIND_NUMBER,
                                             .minimum = 1,
                                             .maximum = 600000,
                                             .initial = "5000",
                                             .description = "For connecting to the registry."},
    [SETTING_REGISTRY_READ_TIMEOUT_MS] = {.name = REGISTRY_PREFIX "http.read.timeout.ms",
                                          .kind = KIND_NUMBER,
                                          .minimum = 1,
                                          .maximum = 600000,
                                          .initial = "10000",
                                          .description = "For the registry's reply."},
};

typedef struct SettingValue {
    char *text;
    int64_t number;
    bool is_set;
} SettingValue;

typedef struct NamedText {
    char *name;
    char *value;
} NamedText;

typedef VECTOR(NamedText) NamedTexts;

struct Settings {
    SettingValue values[SETTING_COUNT];
    NamedTexts client;
    NamedTexts variables;
    char *reader;
    char *credentials;
    bool is_forwarded;
};

static bool has_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static const char *without_streams_prefix(const char *name)
{
    return has_prefix(name, STREAMS_PREFIX) ? name + strlen(STREAMS_PREFIX) : name;
}

static const SettingDef *find_definition(const char *name)
{
    const char *bare = without_streams_prefix(name);
    for (const SettingDef *def = definitions; def < definitions + SETTING_COUNT; def++) {
        if (strcmp(def->name, bare) == 0 || (def->alias != NULL && strcmp(def->alias, bare) == 0))
            return def;
    }
    return NULL;
}

static bool is_client_setting(const char *name)
{
    static const char *const prefixes[] = {"consumer.", "producer.", "security.", "sasl.", "ssl."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (has_prefix(without_streams_prefix(name), prefixes[i]))
            return true;
    }
    return false;
}

static Status unknown_setting(const char *name, Error *err)
{
    error_fill(err, ERROR_REQUEST, (Span){0}, "there is no setting named '%s'",
               utf8_excerpt(bytes_of(name)).text);
    Suggestion suggestion = {.typed = without_streams_prefix(name)};
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        suggestion_offer(&suggestion, definitions[id].name);
    return suggestion_hint(&suggestion, err);
}

static Status bad_value(const SettingDef *def, const char *text, Error *err)
{
    return error_set(err, ERROR_REQUEST, "weir does not accept '%s' for %s",
                     utf8_excerpt(bytes_of(text)).text, def->name);
}

static Status check_choice(const SettingDef *def, const char **text, Error *err)
{
    Buffer listed = {0};
    for (size_t i = 0; def->choices[i] != NULL; i++) {
        if (strcasecmp(def->choices[i], *text) == 0) {
            *text = def->choices[i];
            buffer_free(&listed);
            return STATUS_OK;
        }
        buffer_append_format(&listed, "%s%s", i > 0 ? " or " : "", def->choices[i]);
    }
    bad_value(def, *text, err);
    error_fill_hint(err, "Use %s.", buffer_text(&listed));
    buffer_free(&listed);
    return STATUS_ERROR;
}

static Status check_number(const SettingDef *def, const char *text, int64_t *number, Error *err)
{
    static const char units[] = "kKmMgG";
    Bytes digits = bytes_of(text);
    int64_t scale = 1;
    const char *unit = digits.length > 0 ? strchr(units, text[digits.length - 1]) : NULL;
    if (def->kind == KIND_BYTES && unit != NULL) {
        scale = INT64_C(1024) << (10 * ((unit - units) / 2));
        digits.length--;
    }
    if (text_integer_parse(digits, 0, def->maximum / scale, number) &&
        *number * scale >= def->minimum) {
        *number *= scale;
        return STATUS_OK;
    }
    bad_value(def, text, err);
    if (def->kind == KIND_BYTES)
        return error_hint(err, "Give at least %" PRId64 " bytes; k, m or g may follow the number.",
                          def->minimum);
    return error_hint(err, "Give a whole number from %" PRId64 " to %" PRId64 ".", def->minimum,
                      def->maximum);
}

static Status check_name(const SettingDef *def, const char *text, Error *err)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789._-";
    if (text[strspn(text, allowed)] == '\0')
        return STATUS_OK;
    bad_value(def, text, err);
    return error_hint(err, "As in a topic's name, use only letters, digits, '.', '_' and '-'.");
}

static void replace_value(SettingValue *value, const SettingValue *replacement)
{
    char *text = memory_copy_text(replacement->text);
    free(value->text);
    *value = (SettingValue){text, replacement->number, replacement->is_set};
}

static Status assign(SettingValue *value, const SettingDef *def, const char *text, Error *err)
{
    int64_t number = 0;
    if (def->kind == KIND_NAME)
        TRY(check_name(def, text, err));
    else if (def->kind == KIND_CHOICE && strcmp(text, def->initial) != 0)
        TRY(check_choice(def, &text, err));
    else if (def->kind == KIND_NUMBER || def->kind == KIND_BYTES)
        TRY(check_number(def, text, &number, err));
    replace_value(value, &(SettingValue){(char *)text, number, true});
    return STATUS_OK;
}

static int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Settings *settings_new(void)
{
    Settings *settings = MEMORY_NEW(Settings);
    char *cores = memory_format("%d", usable_cores());
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *initial = id == SETTING_WORKERS ? cores : definitions[id].initial;
        Error err;
        CHECK(assign(&settings->values[id], &definitions[id], initial, &err) == STATUS_OK);
        settings->values[id].is_set = false;
    }
    free(cores);
    return settings;
}

static void add_text(NamedTexts *texts, const char *name, const char *value)
{
    VECTOR_PUSH(texts, (NamedText){memory_copy_text(name), memory_copy_text(value)});
}

static void copy_texts(NamedTexts *copy, const NamedTexts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        add_text(copy, texts->items[i].name, texts->items[i].value);
}

static void free_texts(NamedTexts *texts)
{
    for (size_t i = 0; i < texts->count; i++) {
        free(texts->items[i].name);
        free(texts->items[i].value);
    }
    VECTOR_FREE(texts);
}

static void set_for_clients(Settings *settings, const char *name, const char *value)
{
    for (size_t i = 0; i < settings->client.count; i++) {
        NamedText *setting = &settings->client.items[i];
        if (strcmp(setting->name, name) == 0) {
            free(setting->value);
            setting->value = memory_copy_text(value);
            return;
        }
    }
    add_text(&settings->client, name, value);
}

Settings *settings_copy(const Settings *settings)
{
    Settings *copy = MEMORY_NEW(Settings);
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        replace_value(&copy->values[id], &settings->values[id]);
    copy_texts(&copy->client, &settings->client);
    copy_texts(&copy->variables, &settings->variables);
    settings_set_reader(copy, settings->reader);
    settings_set_sender(copy, settings->credentials, settings->is_forwarded);
    return copy;
}

void settings_free(Settings *settings)
{
    if (settings == NULL)
        return;
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        free(settings->values[id].text);
    free_texts(&settings->client);
    free_texts(&settings->variables);
    free(settings->reader);
    free(settings->credentials);
    free(settings);
}

bool settings_name_is_known(const char *name)
{
    return find_definition(name) != NULL || is_client_setting(name) ||
           foreign_setting_is_known(SETTING_LEVEL_SERVER, without_streams_prefix(name));
}

/* Sets *def to NULL for a Kafka client's setting. */
static Status find_settable(const char *name, SettingLevel level, const SettingDef **def,
                            Error *err)
{
    *def = find_definition(name);
    if (*def == NULL && !is_client_setting(name))
        return unknown_setting(name, err);
    if (level == SETTING_LEVEL_QUERY && (*def == NULL || (*def)->level != SETTING_LEVEL_QUERY)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "%s is a setting of the server, not of a query",
                   utf8_excerpt(bytes_of(name)).text);
        return error_hint(err, "Give it to weir server with --set or --config.");
    }
    return STATUS_OK;
}

static bool is_foreign(SettingLevel level, const char *name)
{
    const SettingDef *def = find_definition(name);
    return (def == NULL || def->level < level) &&
           foreign_setting_is_known(level, without_streams_prefix(name));
}

static bool is_denied(const Settings *settings, const char *name)
{
    const SettingDef *def = find_definition(name);
    char *list = memory_copy_text(settings_text(settings, SETTING_DENIED_OVERRIDES));
    bool is_listed = false;
    for (char *rest = list; rest != NULL && !is_listed;) {
        const char *item = strsep(&rest, ", ");
        is_listed = def != NULL ? find_definition(item) == def : strcmp(item, name) == 0;
    }
    free(list);
    return is_listed;
}

Status settings_check_override(const Settings *settings, const char *name, Error *err)
{
    const SettingDef *def;
    if (!is_foreign(SETTING_LEVEL_QUERY, name))
        TRY(find_settable(name, SETTING_LEVEL_QUERY, &def, err));
    if (!is_denied(settings, name))
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST, "this server lets no request set %s: it is in %s", name,
                     setting_name(SETTING_DENIED_OVERRIDES));
}

Status settings_set(Settings *settings, SettingLevel level, const char *name, const char *value,
                    Error *err)
{
    if (is_foreign(level, name))
        return foreign_setting_check(without_streams_prefix(name), value, err);
    const SettingDef *def;
    TRY(find_settable(name, level, &def, err));
    if (def != NULL)
        return assign(&settings->values[def - definitions], def, value, err);
    set_for_clients(settings, without_streams_prefix(name), value);
    return STATUS_OK;
}

Status settings_unset(Settings *settings, const Settings *base, const char *name, Error *err)
{
    if (is_foreign(SETTING_LEVEL_QUERY, name))
        return STATUS_OK;
    const SettingDef *def;
    TRY(find_settable(name, SETTING_LEVEL_QUERY, &def, err));
    replace_value(&settings->values[def - definitions], &base->values[def - definitions]);
    return STATUS_OK;
}

const char *settings_text(const Settings *settings, SettingId id)
{
    return settings->values[id].text;
}

int64_t settings_number(const Settings *settings, SettingId id)
{
    return settings->values[id].number;
}

bool settings_flag(const Settings *settings, SettingId id)
{
    return strcmp(settings->values[id].text, "true") == 0;
}

bool settings_is_secret(const Settings *settings, SettingId id)
{
    const char *text = settings->values[id].text;
    if (id == SETTING_REGISTRY_URL)
        return strchr(text, '@') != NULL;
    return definitions[id].is_secret && text[0] != '\0';
}

const char *setting_name(SettingId id)
{
    return definitions[id].name;
}

const char *setting_description(SettingId id)
{
    return definitions[id].description;
}

SettingLevel setting_level(SettingId id)
{
    return definitions[id].level;
}

bool setting_shapes_plans(SettingId id)
{
    return definitions[id].shapes_plans;
}

bool settings_is_set(const Settings *settings, SettingId id)
{
    return settings->values[id].is_set;
}

size_t settings_client_count(const Settings *settings)
{
    return settings->client.count;
}

const char *settings_client_name(const Settings *settings, size_t index)
{
    return settings->client.items[index].name;
}

const char *settings_client_value(const Settings *settings, size_t index)
{
    return settings->client.items[index].value;
}

void settings_set_reader(Settings *settings, const char *user)
{
    free(settings->reader);
    settings->reader = user != NULL ? memory_copy_text(user) : NULL;
}

void settings_set_sender(Settings *settings, const char *credentials, bool is_forwarded)
{
    free(settings->credentials);
    settings->credentials = credentials != NULL ? memory_copy_text(credentials) : NULL;
    settings->is_forwarded = is_forwarded;
}

const char *settings_credentials(const Settings *settings)
{
    return settings->credentials;
}

bool settings_are_forwarded(const Settings *settings)
{
    return settings->is_forwarded;
}

const char *settings_reader(const Settings *settings)
{
    return settings->reader;
}

static NamedText *find_variable(const Settings *settings, Bytes name)
{
    for (size_t i = 0; i < settings->variables.count; i++) {
        NamedText *variable = &settings->variables.items[i];
        if (strlen(variable->name) == name.length &&
            strncasecmp(variable->name, name.data, name.length) == 0)
            return variable;
    }
    return NULL;
}

void settings_define(Settings *settings, const char *name, const char *value)
{
    settings_undefine(settings, name);
    add_text(&settings->variables, name, value);
}

bool settings_undefine(Settings *settings, const char *name)
{
    NamedText *variable = find_variable(settings, bytes_of(name));
    if (variable == NULL)
        return false;
    free(variable->name);
    free(variable->value);
    *variable = settings->variables.items[--settings->variables.count];
    return true;
}

const char *settings_find_variable(const Settings *settings, Bytes name)
{
    const NamedText *variable = find_variable(settings, name);
    return variable != NULL ? variable->value : NULL;
}

size_t settings_variable_count(const Settings *settings)
{
    return settings->variables.count;
}

const char *settings_variable_name(const Settings *settings, size_t index)
{
    return settings->variables.items[index].name;
}

const char *settings_variable_value(const Settings *settings, size_t index)
{
    return settings->variables.items[index].value;
}
