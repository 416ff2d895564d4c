/* settings.h: the server's settings. setting_table.h declares each; a
 * Settings holds checked values for them, and the variables of a request or script.
 *
 * Threading: fill a Settings on one thread; after that any thread may read it. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef enum SettingId {
    SETTING_LISTENERS,                /* listeners */
    SETTING_TLS_KEYSTORE,             /* listener.https.ssl.keystore.location */
    SETTING_TLS_KEY,                  /* listener.https.ssl.key.location */
    SETTING_TLS_KEY_PASSWORD,         /* listener.https.ssl.key.password */
    SETTING_TLS_TRUSTSTORE,           /* listener.https.ssl.truststore.location */
    SETTING_ADVERTISED_LISTENER,      /* ksql.advertised.listener; may be empty */
    SETTING_PEER_TIMEOUT_MS,          /* weir.cluster.timeout.ms */
    SETTING_CLUSTER_STATUS,           /* ksql.heartbeat.enable; may be empty */
    SETTING_HTTP_MAX_CONNECTIONS,     /* weir.http.max.connections */
    SETTING_HTTP_MAX_STREAMS,         /* weir.http.max.streams */
    SETTING_HTTP_MAX_HEADER_BYTES,    /* weir.http.max.header.bytes */
    SETTING_HTTP_MAX_BODY_BYTES,      /* weir.http.max.body.bytes */
    SETTING_HTTP_MAX_BUFFERED_BYTES,  /* weir.http.max.buffered.bytes */
    SETTING_HTTP_MAX_THREADS,         /* weir.http.max.threads */
    SETTING_HTTP_REQUEST_TIMEOUT_MS,  /* weir.http.request.timeout.ms */
    SETTING_HTTP_IDLE_SECONDS,        /* ksql.idle.connection.timeout.seconds */
    SETTING_DATA_DIRECTORY,           /* ksql.streams.state.dir */
    SETTING_QUERIES_FILE,             /* ksql.queries.file; may be empty */
    SETTING_BOOTSTRAP_SERVERS,        /* bootstrap.servers; empty for the embedded log */
    SETTING_SERVICE_ID,               /* ksql.service.id */
    SETTING_INSTANCE_ID,              /* group.instance.id; may be empty */
    SETTING_GROUP_PROTOCOL,           /* group.protocol: "classic" or "consumer" */
    SETTING_STANDBY_REPLICAS,         /* num.standby.replicas */
    SETTING_STANDBY_READS,            /* ksql.query.pull.enable.standby.reads */
    SETTING_STANDBY_LAG,              /* ksql.query.pull.max.allowed.offset.lag */
    SETTING_VERIFY_STORES,            /* weir.state.verify */
    SETTING_WORKERS,                  /* num.stream.threads; one for each core by default */
    SETTING_MEMORY_LIMIT,             /* weir.memory.limit, in bytes */
    SETTING_PULL_MEMORY_LIMIT,        /* weir.pull.memory.limit, in bytes */
    SETTING_LOG_LEVEL,                /* weir.log.level */
    SETTING_LOG_FORMAT,               /* weir.log.format */
    SETTING_AUTHENTICATION_METHOD,    /* authentication.method: "NONE", "BASIC", or empty */
    SETTING_AUTHENTICATION_REALM,     /* authentication.realm */
    SETTING_PASSWORD_FILE,            /* weir.authentication.file; may be empty */
    SETTING_ALLOWED_ORIGINS,          /* access.control.allow.origin; may be empty */
    SETTING_DENIED_OVERRIDES,         /* ksql.properties.overrides.denylist; may be empty */
    SETTING_MAX_PERSISTENT_QUERIES,   /* ksql.query.persistent.active.limit */
    SETTING_TABLE_SCANS,              /* ksql.query.pull.table.scan.enabled */
    SETTING_INTERNAL_TOPIC_REPLICAS,  /* ksql.internal.topic.replicas; 0 for the cluster's */
    SETTING_MAX_PUSH_QUERIES,         /* ksql.max.push.queries */
    SETTING_PROCESSING_GUARANTEE,     /* processing.guarantee */
    SETTING_COMMIT_INTERVAL_MS,       /* commit.interval.ms */
    SETTING_CACHE_BYTES,              /* cache.max.bytes.buffering; 0 emits every update */
    SETTING_AUTO_OFFSET_RESET,        /* auto.offset.reset: "earliest", "latest", or empty */
    SETTING_DEFAULT_KEY_FORMAT,       /* ksql.persistence.default.format.key */
    SETTING_DEFAULT_VALUE_FORMAT,     /* ksql.persistence.default.format.value; may be empty */
    SETTING_SINK_TOPIC_PREFIX,        /* ksql.output.topic.name.prefix */
    SETTING_WRAP_SINGLE_VALUES,       /* ksql.persistence.wrap.single.values; may be empty */
    SETTING_CREATE_OR_REPLACE,        /* ksql.create.or.replace.enabled */
    SETTING_FAIL_ON_BAD_TIMESTAMP,    /* ksql.timestamp.throw.on.invalid */
    SETTING_COLLECT_LIST_LIMIT,       /* ksql.functions.collect_list.limit */
    SETTING_COLLECT_SET_LIMIT,        /* ksql.functions.collect_set.limit */
    SETTING_SCHEMA_COMPATIBILITY,     /* weir.schema.compatibility: "backward" or "none" */
    SETTING_ON_ERROR,                 /* weir.on.error; may be empty, as may the next three */
    SETTING_ON_DESERIALIZATION_ERROR, /* weir.on.deserialization.error */
    SETTING_ON_PROCESSING_ERROR,      /* weir.on.processing.error */
    SETTING_ON_PRODUCTION_ERROR,      /* weir.on.production.error */
    SETTING_FAIL_ON_DESERIALIZATION,  /* ksql.fail.on.deserialization.error */
    SETTING_FAIL_ON_PRODUCTION,       /* ksql.fail.on.production.error */
    SETTING_DEAD_LETTER_TOPIC,        /* errors.dead.letter.queue.topic.name; may be empty */
    SETTING_RETRY_ATTEMPTS,           /* weir.retry.attempts */
    SETTING_RETRY_BACKOFF_MS,         /* weir.retry.backoff.ms */
    /* These have "ksql.logging.processing." in front. */
    SETTING_PROCESSING_LOG_CREATES_TOPIC,  /* topic.auto.create */
    SETTING_PROCESSING_LOG_TOPIC,          /* topic.name; may be empty */
    SETTING_PROCESSING_LOG_PARTITIONS,     /* topic.partitions */
    SETTING_PROCESSING_LOG_REPLICAS,       /* topic.replication.factor */
    SETTING_PROCESSING_LOG_CREATES_STREAM, /* stream.auto.create */
    SETTING_PROCESSING_LOG_STREAM,         /* stream.name */
    SETTING_PROCESSING_LOG_INCLUDES_ROWS,  /* rows.include */
    /* These have "ksql.schema.registry." in front. */
    SETTING_REGISTRY_URL,                /* url */
    SETTING_REGISTRY_CREDENTIALS_SOURCE, /* basic.auth.credentials.source */
    SETTING_REGISTRY_USER_INFO,          /* basic.auth.user.info */
    SETTING_REGISTRY_TRUSTSTORE,         /* ssl.truststore.location */
    SETTING_REGISTRY_TRUSTSTORE_TYPE,    /* ssl.truststore.type */
    SETTING_REGISTRY_KEYSTORE,           /* ssl.keystore.location */
    SETTING_REGISTRY_KEYSTORE_TYPE,      /* ssl.keystore.type */
    SETTING_REGISTRY_KEYSTORE_PASSWORD,  /* ssl.keystore.password */
    SETTING_REGISTRY_KEY_PASSWORD,       /* ssl.key.password */
    SETTING_REGISTRY_IDENTIFICATION,     /* ssl.endpoint.identification.algorithm */
    SETTING_REGISTRY_CONNECT_TIMEOUT_MS, /* http.connect.timeout.ms */
    SETTING_REGISTRY_READ_TIMEOUT_MS,    /* http.read.timeout.ms */
    SETTING_COUNT,
} SettingId;

/* Who may set it. A request may override only the settings of queries. */
typedef enum SettingLevel {
    SETTING_LEVEL_SERVER,
    SETTING_LEVEL_QUERY,
} SettingLevel;

typedef struct Settings Settings;

/* With every default. */
Settings *settings_new(void);
Settings *settings_copy(const Settings *settings);
void settings_free(Settings *settings);

/* `name` may have "ksql.streams." in front. Fails with ERROR_REQUEST for an unknown name (with a
 * suggestion), a bad value, or a server's setting when `level` is SETTING_LEVEL_QUERY. */
Status settings_set(Settings *settings, SettingLevel level, const char *name, const char *value,
                    Error *err);

/* Fails with ERROR_REQUEST unless a request may set the name: settings_set must take it for a
 * query, and it must not be on the server's denylist. */
Status settings_check_override(const Settings *settings, const char *name, Error *err);

/* Whether settings_set knows the name. */
bool settings_name_is_known(const char *name);

/* Returns a query's setting to the value that it has in `base`. */
Status settings_unset(Settings *settings, const Settings *base, const char *name, Error *err);

const char *settings_text(const Settings *settings, SettingId id);
int64_t settings_number(const Settings *settings, SettingId id);
bool settings_flag(const Settings *settings, SettingId id);

const char *setting_name(SettingId id);
SettingLevel setting_level(SettingId id);

/* Whether a query's plan depends on it in a way that resolved SQL cannot spell out. */
bool setting_shapes_plans(SettingId id);

/* Whether its value holds a password, and must not be shown. */
bool settings_is_secret(const Settings *settings, SettingId id);

/* Whether it was set, rather than left at its default. */
bool settings_is_set(const Settings *settings, SettingId id);

/* The settings that go to the Kafka clients as they are: "consumer.*", "producer.*", "security.*",
 * "sasl.*" and "ssl.*". They are the server's alone, and may hold secrets. */
size_t settings_client_count(const Settings *settings);
const char *settings_client_name(const Settings *settings, size_t index);
const char *settings_client_value(const Settings *settings, size_t index);
bool settings_client_is_secret(const Settings *settings, size_t index);

/* Marks the settings, and their copies, as those of a request from a user who may only read. */
void settings_set_reader(Settings *settings, const char *user);
/* That user, or NULL if there is no such limit. */
const char *settings_reader(const Settings *settings);

/* Notes who sent the request: its Authorization header or NULL, which goes with it to the other
 * servers, and whether one of those forwarded it, in which case it goes no further. */
void settings_set_sender(Settings *settings, const char *credentials, bool is_forwarded);
const char *settings_credentials(const Settings *settings);
bool settings_are_forwarded(const Settings *settings);

/* Variables, for ${name}. Their names match in any case. */
void settings_define(Settings *settings, const char *name, const char *value);
/* False if there was no such variable. */
bool settings_undefine(Settings *settings, const char *name);
/* NULL if there is none. */
const char *settings_find_variable(const Settings *settings, Bytes name);

size_t settings_variable_count(const Settings *settings);
const char *settings_variable_name(const Settings *settings, size_t index);
const char *settings_variable_value(const Settings *settings, size_t index);
