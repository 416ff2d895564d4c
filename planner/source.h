/* source.h: a stream or a table, as the catalog knows it. Immutable; it lives in an arena. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/schema.h"
#include "planner/client_tuning.h"
#include "planner/topic_set.h"

typedef struct FormatOps FormatOps;
typedef struct FormatSpec FormatSpec;
typedef struct LoadedSchema LoadedSchema;
typedef struct SchemaLanguage SchemaLanguage;

/* What the planner knows of a format. The runtime supplies these. */
typedef struct FormatDef {
    const char *name;
    bool can_wrap;                    /* A lone column may be a field of a record... */
    bool can_unwrap;                  /* ...or may stand by itself. */
    bool has_delimiter;               /* Takes KEY_DELIMITER and VALUE_DELIMITER. */
    bool has_nullable_representation; /* Takes *_PROTOBUF_NULLABLE_REPRESENTATION. */
    /* Refuses columns that the format cannot carry. */
    Status (*check_columns)(const FormatSpec *spec, Schema columns, Error *err);
    /* The runtime's. A format whose records name a registered schema has a language, and no ops. */
    const FormatOps *ops;
    const SchemaLanguage *language;
} FormatDef;

/* How a generated Protobuf schema tells NULL from a primitive's default. */
typedef enum NullableRepresentation {
    NULLABLE_AS_DEFAULT, /* It does not. */
    NULLABLE_OPTIONAL,
    NULLABLE_WRAPPER,
} NullableRepresentation;

/* How a key or a value is encoded. */
struct FormatSpec {
    const FormatDef *format;
    char delimiter; /* If the format has one. */
    bool unwrapped; /* The only column stands by itself. A one-column key does if it can. */
    NullableRepresentation nullable;
    const char *full_name; /* Of the schema's record or message; NULL if it was not given. */
    int32_t schema_id;     /* The registered schema that the statement named, or 0. */
    /* The schema to write with. It is set only in a copy that is about to be written to. */
    const LoadedSchema *writer;
};

typedef enum WindowKind {
    WINDOW_NONE,
    WINDOW_TUMBLING,
    WINDOW_HOPPING,
    WINDOW_SESSION,
    WINDOW_SLIDING,
} WindowKind;

/* What a row's timestamp is. */
typedef enum TimeSemantics {
    TIME_UNSTATED,   /* For a source, event time. */
    TIME_EVENT,      /* The TIMESTAMP column, or else the record's timestamp. */
    TIME_INGESTION,  /* The record's timestamp, in a topic where that is the log's append time. */
    TIME_PROCESSING, /* The wall clock as the record is read. */
} TimeSemantics;

typedef enum SourceKind {
    SOURCE_STREAM,
    SOURCE_TABLE,
} SourceKind;

typedef struct Source {
    const char *name;
    SourceKind kind;
    bool read_only;       /* Declared with CREATE SOURCE. */
    bool is_global;       /* Every server holds all of the table. */
    bool state_in_memory; /* The queries that write it or hold it keep no store files. */
    /* The declared columns: keys, values, and then those that show the record's headers. Rows carry
     * these last as values too, but the record's value does not hold them. */
    Schema schema;
    const char *const *header_keys; /* For each header column: its key, or NULL for HEADERS. */
    size_t header_count;
    const char *topic;        /* If it has a `topic_set`, only that set's label. */
    TopicSet topic_set;       /* Zeroed unless it reads a list of topics or a pattern. */
    const char *start_offset; /* As START_OFFSET spells it, or NULL. */
    const char *end_offset;
    ClientTuning tuning; /* For the queries that read it, and those that write it. */
    int32_t partitions;  /* When the source was created. */
    int32_t replicas;    /* 0 for the cluster's default. */
    FormatSpec key_format;
    FormatSpec value_format;
    WindowKind window_kind;       /* Whether keys carry a window. */
    int64_t window_size_ms;       /* Of any window but a session. */
    int timestamp_column;         /* The column with the event time, or -1. */
    const char *timestamp_format; /* If that is a STRING, a valid Java pattern; else NULL. */
    TimeSemantics time_semantics; /* Never TIME_EVENT, so that equal sources print alike. */
    int64_t state_ttl_ms; /* A table's rows expire from stores after this long; 0 for never. */
    bool fails_on_bad_timestamp; /* In a plan: such a record fails the query that reads it. */
    const char *description;     /* NULL if it has none. */
    /* Only in the copy that a query writes: the columns of ROUTE_BY and HEADERS_FROM, or NULL. */
    const char *route_by;
    const char *headers_from;
    bool shows_topic; /* In a plan: its rows end with ROWTOPIC. */
} Source;

/* A row read from a source has the declared columns and then these, in this order. The window
 * bounds are there only if the source is windowed. */
typedef enum PseudoColumn {
    PSEUDO_ROWTIME,
    PSEUDO_ROWPARTITION,
    PSEUDO_ROWOFFSET,
    PSEUDO_WINDOWSTART,
    PSEUDO_WINDOWEND,
} PseudoColumn;

/* Whether a pseudocolumn has this name, which no column may then be given, and which one. */
bool pseudo_column_find(const char *name, PseudoColumn *pseudo);
Column pseudo_column(PseudoColumn pseudo);

/* It follows the others in the rows of a query that reads it, and is in no other, so it is stored
 * only then. Its name is not reserved: a declared column takes its place. */
#define TOPIC_COLUMN_NAME "ROWTOPIC"

static inline bool column_is_topic(Column column)
{
    return column.role == COLUMN_PSEUDO && strcmp(column.name, TOPIC_COLUMN_NAME) == 0;
}

/* "stream" or "table". */
const char *source_kind_name(SourceKind kind);

Source *source_copy(Arena *arena, const Source *source);

static inline bool source_has_topic_set(const Source *source)
{
    return source->topic_set.name_count > 0 || source->topic_set.pattern != NULL;
}

/* Its set, or else its one topic as a set. It borrows from the source. */
static inline TopicSet source_topics(const Source *source)
{
    return source_has_topic_set(source) ? source->topic_set
                                        : (TopicSet){.names = &source->topic, .name_count = 1};
}

/* Whether KAFKA_TOPIC has the topic. */
bool source_names_topic(const Source *source, const char *topic);

/* Whether it does, or KAFKA_TOPIC_PATTERN matches it. */
bool source_reads_topic(const Source *source, const char *topic);

/* The source as if it were declared on this topic alone. It borrows from both. NULL stays NULL. */
const Source *source_on_topic(const Source *source, const char *topic, Arena *arena);

static inline size_t source_first_header(const Source *source)
{
    return source->schema.count - source->header_count;
}

/* The columns that the record's key or value holds. */
Schema source_part(const Source *source, ColumnRole role);

/* As schema_print, and marks the header columns too. */
void source_print_columns(Buffer *out, const Source *source, const char *key_marker);

/* The CREATE STREAM or CREATE TABLE statement that declares exactly this source, every default
 * spelled out, so that it means the same whatever the settings. */
void source_print(Buffer *out, const Source *source);
const char *source_sql(const Source *source, Arena *arena);
