/* schema_language.h: what Avro, Protobuf and JSON Schema each supply to be a format whose records
 * name their schema in a registry. A language knows nothing of ids, subjects or the five bytes that
 * start such a record; it sees the payload after them. Protobuf's message indexes are payload.
 *
 * `spec` tells whether the only column stands by itself (`unwrapped`) or the columns are a record's
 * fields, and has the `full_name` and `nullable` that the statement gave. The columns' role tells a
 * key from a value, and there is always at least one.
 *
 * Ownership: everything made here lives in the arena given, also after a failure, and may borrow
 * from the arguments, which outlive it. Nothing is left on the heap.
 * Threading: a ParsedSchema is immutable and shared by all threads. Codecs are as in format.h. */
#pragma once

#include "runtime/formats/format.h"

typedef struct SchemaText SchemaText;

/* Another schema that this one uses: a Protobuf import's path, an Avro type's full name, or the
 * target of a JSON Schema's $ref. */
typedef struct SchemaImport {
    const char *name;
    const SchemaText *schema;
} SchemaImport;

/* The imports form no cycle, but one schema may be reached along several paths. */
struct SchemaText {
    const char *text;
    const SchemaImport *imports;
    size_t import_count;
};

/* Never defined: each language casts it to and from a struct of its own. */
typedef struct ParsedSchema ParsedSchema;

/* Failures say what is wrong and where in the schema or the data. The caller sets their kind, and
 * adds the source, the schema's id and the record's position. */
struct SchemaLanguage {
    const char *format_name; /* In SQL: "AVRO", "JSON_SR", "PROTOBUF". */
    const char *schema_type; /* In the registry: "AVRO", "JSON", "PROTOBUF". */
    bool can_unwrap;         /* If not, even a lone key column is a field of a record. */
    bool has_nullable_representation;

    /* Refuses column types that no schema in the language can carry. */
    Status (*check_columns)(const FormatSpec *spec, Schema columns, Error *err);

    /* The text comes from outside, and may be anything. */
    Status (*parse)(const SchemaText *text, Arena *arena, const ParsedSchema **schema, Error *err);

    /* Appends a text that two spellings of one schema share, and no two schemas do. Unlike Avro's
     * Parsing Canonical Form it keeps defaults and logical types. Imports are left out. */
    void (*print_canonical)(const ParsedSchema *schema, Buffer *out);

    /* Refuses `newer` unless it can read all that was written with `older`. */
    Status (*check_backward)(const ParsedSchema *newer, const ParsedSchema *older, Error *err);

    /* The SQL type of a whole payload, which is a STRUCT for a record or a message. Names are
     * spelled as in the schema; the caller makes columns of it, and upper-cases them if it should.
     * `spec->full_name` picks one of a Protobuf file's messages, and NULL the first. */
    Status (*infer_type)(const ParsedSchema *schema, const FormatSpec *spec, Arena *arena,
                         const Type **type, Error *err);

    /* Appends the schema that ksqlDB registers for these columns, which has no imports. Without a
     * `spec->full_name`, it is named as ksqlDB names it for the stream or table `source_name`. */
    Status (*generate)(const FormatSpec *spec, Schema columns, const char *source_name, Buffer *out,
                       Error *err);

    /* Reads payloads written with `writer`; the codec's `encode` is not called. Columns and STRUCT
     * fields take the field of the same name, or else of the same name in another case, and are
     * NULL if there is none. `needed` is as in FormatOps. A failure here is the failure of every
     * record written with this schema. */
    Status (*compile_decoder)(const ParsedSchema *writer, const FormatSpec *spec, Schema columns,
                              const bool *needed, Arena *arena, Codec **decoder, Error *err);

    /* Writes payloads under `schema`; the codec's `decode` is not called. The schema is a generated
     * one, or a user's with types and fields of its own: names match as above, and a field with no
     * column gets its default. Fails if the schema cannot carry the columns, which is how a
     * statement is checked. Equal columns must give equal bytes, since keys are placed by them. */
    Status (*compile_encoder)(const ParsedSchema *schema, const FormatSpec *spec, Schema columns,
                              Arena *arena, Codec **encoder, Error *err);

    /* Appends the payload that a document other than `null` stands for under the schema. Field
     * names match in any case, extra members are dropped, numbers may be strings, bytes are base64
     * and times are numbers. `full_name` is as in `infer_type`. */
    Status (*read_document)(const ParsedSchema *schema, const char *full_name,
                            struct json_object *document, Arena *scratch, Buffer *out, Error *err);

    /* Appends the payload as such a document, with no white space and with Protobuf's defaults
     * filled in. After a failure the caller takes back what was appended. */
    Status (*print_document)(const ParsedSchema *schema, Bytes payload, Arena *scratch, Buffer *out,
                             Error *err);
};

extern const SchemaLanguage language_avro;
extern const SchemaLanguage language_json_schema;
extern const SchemaLanguage language_protobuf;

/* Those that are built in. Ends with NULL. */
const SchemaLanguage *const *schema_languages(void);
