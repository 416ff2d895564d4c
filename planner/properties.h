/* properties.h: the WITH (...) list of a CREATE or an INSERT: which properties there are, what
 * values they take, and how a source is written back as one. What they mean together is declare.h's
 * job.
 *
 * Ownership: Properties borrow from the syntax tree. */
#pragma once

#include "parser/ast.h"
#include "planner/source.h"

typedef enum PropertyId {
    PROPERTY_KAFKA_TOPIC,
    PROPERTY_KAFKA_TOPIC_PATTERN,
    PROPERTY_PARTITIONS,
    PROPERTY_REPLICAS,
    PROPERTY_RETENTION_MS,
    PROPERTY_FORMAT,
    PROPERTY_KEY_FORMAT,
    PROPERTY_VALUE_FORMAT,
    PROPERTY_KEY_DELIMITER,
    PROPERTY_VALUE_DELIMITER,
    PROPERTY_KEY_SCHEMA_ID,
    PROPERTY_VALUE_SCHEMA_ID,
    PROPERTY_KEY_SCHEMA_FULL_NAME,
    PROPERTY_VALUE_SCHEMA_FULL_NAME,
    PROPERTY_KEY_AVRO_SCHEMA_FULL_NAME,
    PROPERTY_VALUE_AVRO_SCHEMA_FULL_NAME,
    PROPERTY_KEY_NULLABLE,
    PROPERTY_VALUE_NULLABLE,
    PROPERTY_WRAP_SINGLE_VALUE,
    PROPERTY_TIMESTAMP,
    PROPERTY_TIMESTAMP_FORMAT,
    PROPERTY_TIME_SEMANTICS,
    PROPERTY_WINDOW_TYPE,
    PROPERTY_WINDOW_SIZE,
    PROPERTY_STATE_STORE,
    PROPERTY_STATE_TTL,
    PROPERTY_CLEANUP_POLICY,
    PROPERTY_DESCRIPTION,
    PROPERTY_OUTPUT_MODE,
    PROPERTY_ROUTE_BY,
    PROPERTY_HEADERS_FROM,
    PROPERTY_START_OFFSET,
    PROPERTY_END_OFFSET,
    PROPERTY_INFER_SCHEMA,
    PROPERTY_CLIENT_TUNING, /* Stands for every 'kafka.<setting>'. */
    PROPERTY_QUERY_ID,
    PROPERTY_ON_ERROR,
    PROPERTY_ON_DESERIALIZATION_ERROR,
    PROPERTY_ON_PROCESSING_ERROR,
    PROPERTY_ON_PRODUCTION_ERROR,
    PROPERTY_DEAD_LETTER_TOPIC,
    PROPERTY_RETRY_ATTEMPTS,
    PROPERTY_RETRY_BACKOFF_MS,
    PROPERTY_COUNT,
} PropertyId;

const char *property_name(PropertyId id);

typedef uint64_t PropertySet;
_Static_assert(PROPERTY_COUNT <= 64, "a PropertySet has a bit for each property");

static inline PropertySet property_bit(PropertyId id)
{
    return (PropertySet)1 << id;
}

/* The properties of a record's key, or of its value. */
typedef struct RecordPart {
    const char *name;
    ColumnRole role;
    PropertyId format;
    PropertyId delimiter;
    PropertyId schema_id;
    PropertyId full_name;
    PropertyId avro_full_name;
    PropertyId nullable;
} RecordPart;

extern const RecordPart key_part;
extern const RecordPart value_part;

/* The values of OUTPUT_MODE. */
typedef enum OutputMode {
    OUTPUT_MODE_UNSTATED,
    OUTPUT_MODE_APPEND,
    OUTPUT_MODE_ERROR_IF_EXISTS,
    OUTPUT_MODE_IGNORE_IF_EXISTS,
    /* Other engines have these, so they are read, to be refused with the alternative. */
    OUTPUT_MODE_OVERWRITE,
    OUTPUT_MODE_OVERWRITE_DYNAMIC,
    OUTPUT_MODE_UPDATE,
    OUTPUT_MODE_COMPLETE,
} OutputMode;

/* The number of a CLEANUP_POLICY is one or both of these. */
enum {
    CLEANUP_DELETES = 1,
    CLEANUP_COMPACTS = 2,
};

/* As Kafka spells it, or 0 if that is no policy. */
int cleanup_policy_parse(const char *text);

typedef struct Property {
    const char *name; /* NULL if it was left out. */
    Span span;        /* Of the value. */
    const char *text;
    int64_t number; /* A count, a flag, a delimiter, an enum's member or milliseconds. */
} Property;

typedef struct Properties {
    Property of[PROPERTY_COUNT];
    ClientTuning tuning;
} Properties;

static inline bool property_is_set(const Property *property)
{
    return property->name != NULL;
}

Status properties_read(const AstStatement *statement, Properties *properties, Error *err);

/* The column of `source` that the property names. */
Status property_find_column(const Property *property, const Source *source, Arena *arena,
                            int *index, Error *err);

/* "WITH (...)", with all that applies to the source. It leaves out those in `omitted`. */
void properties_print(Buffer *out, const Source *source, PropertySet omitted);
