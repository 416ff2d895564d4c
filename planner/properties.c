#include "planner/properties.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/clock.h"
#include "base/suggest.h"
#include "parser/print.h"

static const char *const window_kind_names[] = {
    [WINDOW_TUMBLING] = "TUMBLING",
    [WINDOW_HOPPING] = "HOPPING",
    [WINDOW_SESSION] = "SESSION",
    [WINDOW_SLIDING] = "SLIDING",
};

static const char *const time_semantics_names[] = {
    [TIME_EVENT] = "event",
    [TIME_INGESTION] = "ingestion",
    [TIME_PROCESSING] = "processing",
};

static const char *const nullable_names[] = {
    [NULLABLE_OPTIONAL] = "OPTIONAL",
    [NULLABLE_WRAPPER] = "WRAPPER",
};

const RecordPart key_part = {
    .name = "key",
    .role = COLUMN_KEY,
    .format = PROPERTY_KEY_FORMAT,
    .delimiter = PROPERTY_KEY_DELIMITER,
    .schema_id = PROPERTY_KEY_SCHEMA_ID,
    .full_name = PROPERTY_KEY_SCHEMA_FULL_NAME,
    .avro_full_name = PROPERTY_KEY_AVRO_SCHEMA_FULL_NAME,
    .nullable = PROPERTY_KEY_NULLABLE,
};

const RecordPart value_part = {
    .name = "value",
    .role = COLUMN_VALUE,
    .format = PROPERTY_VALUE_FORMAT,
    .delimiter = PROPERTY_VALUE_DELIMITER,
    .schema_id = PROPERTY_VALUE_SCHEMA_ID,
    .full_name = PROPERTY_VALUE_SCHEMA_FULL_NAME,
    .avro_full_name = PROPERTY_VALUE_AVRO_SCHEMA_FULL_NAME,
    .nullable = PROPERTY_VALUE_NULLABLE,
};

/* Reads the digits that `text` starts with. */
static bool read_leading_number(const char *text, int64_t *number, const char **rest)
{
    if (!isdigit((unsigned char)text[0]))
        return false;
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    *rest = end;
    return errno == 0;
}

static bool read_text(const AstExpr *value, Property *property)
{
    property->text = value->text;
    return value->kind == AST_STRING;
}

static bool read_name(const AstExpr *value, Property *property)
{
    return read_text(value, property) && value->text[strspn(value->text, " ")] != '\0';
}

static bool read_integer(const AstExpr *value, Property *property)
{
    if (value->kind != AST_STRING) {
        property->number = value->integer;
        return value->kind == AST_INTEGER;
    }
    bool negative = value->text[0] == '-';
    const char *rest;
    if (!read_leading_number(value->text + negative, &property->number, &rest))
        return false;
    if (negative)
        property->number = -property->number;
    return *rest == '\0';
}

static bool read_count(const AstExpr *value, Property *property)
{
    return read_integer(value, property) && property->number > 0 && property->number <= INT32_MAX;
}

static bool read_amount(const AstExpr *value, Property *property)
{
    return read_integer(value, property) && property->number >= 0 && property->number <= INT32_MAX;
}

static bool read_policy(const AstExpr *value, Property *property)
{
    static const char *const names[] = {"dead_letter", "skip", "fail"};
    for (size_t i = 0; i < COUNT_OF(names) && value->kind == AST_STRING; i++) {
        if (strcasecmp(value->text, names[i]) == 0)
            property->text = names[i];
    }
    return property->text != NULL;
}

static bool read_processing_policy(const AstExpr *value, Property *property)
{
    if (value->kind == AST_STRING && strcasecmp(value->text, "null") == 0)
        property->text = "null";
    return read_policy(value, property);
}

static bool read_retention(const AstExpr *value, Property *property)
{
    return read_integer(value, property) && (property->number > 0 || property->number == -1);
}

static bool read_flag(const AstExpr *value, Property *property)
{
    if (value->kind != AST_STRING) {
        property->number = value->integer;
        return value->kind == AST_BOOLEAN;
    }
    property->number = strcasecmp(value->text, "true") == 0;
    return property->number != 0 || strcasecmp(value->text, "false") == 0;
}

static bool read_delimiter(const AstExpr *value, Property *property)
{
    if (value->kind != AST_STRING)
        return false;
    if (strcasecmp(value->text, "SPACE") == 0)
        property->number = ' ';
    else if (strcasecmp(value->text, "TAB") == 0)
        property->number = '\t';
    else if (strlen(value->text) == 1 && strchr("\"\r\n", value->text[0]) == NULL)
        property->number = (unsigned char)value->text[0];
    return property->number != 0;
}

/* `names` goes by an enum whose first member is the default, and cannot be asked for. */
static bool read_choice(const AstExpr *value, const char *const *names, size_t count,
                        Property *property)
{
    if (value->kind != AST_STRING)
        return false;
    for (size_t choice = 1; choice < count; choice++) {
        if (strcasecmp(value->text, names[choice]) == 0)
            property->number = (int64_t)choice;
    }
    return property->number != 0;
}

static bool read_window_kind(const AstExpr *value, Property *property)
{
    return read_choice(value, window_kind_names, COUNT_OF(window_kind_names), property);
}

static bool read_time_semantics(const AstExpr *value, Property *property)
{
    return read_choice(value, time_semantics_names, COUNT_OF(time_semantics_names), property);
}

static bool read_nullable(const AstExpr *value, Property *property)
{
    return read_choice(value, nullable_names, COUNT_OF(nullable_names), property);
}

static bool read_state_store(const AstExpr *value, Property *property)
{
    if (value->kind != AST_STRING)
        return false;
    property->number = strcasecmp(value->text, "memory") == 0;
    return property->number != 0 || strcasecmp(value->text, "disk") == 0;
}

static bool read_output_mode(const AstExpr *value, Property *property)
{
    static const char *const names[] = {
        [OUTPUT_MODE_APPEND] = "append",
        [OUTPUT_MODE_ERROR_IF_EXISTS] = "error_if_exists",
        [OUTPUT_MODE_IGNORE_IF_EXISTS] = "ignore_if_exists",
        [OUTPUT_MODE_OVERWRITE] = "overwrite",
        [OUTPUT_MODE_OVERWRITE_DYNAMIC] = "overwrite_dynamic",
        [OUTPUT_MODE_UPDATE] = "update",
        [OUTPUT_MODE_COMPLETE] = "complete",
    };
    return read_text(value, property) && read_choice(value, names, COUNT_OF(names), property);
}

int cleanup_policy_parse(const char *text)
{
    int policy = 0;
    for (const char *word = text; *(word += strspn(word, ", ")) != '\0';) {
        Bytes name = {word, strcspn(word, ", ")};
        if (bytes_equal(name, bytes_of("delete")))
            policy |= CLEANUP_DELETES;
        else if (bytes_equal(name, bytes_of("compact")))
            policy |= CLEANUP_COMPACTS;
        else
            return 0;
        word += name.length;
    }
    return policy;
}

static bool read_cleanup_policy(const AstExpr *value, Property *property)
{
    if (read_text(value, property))
        property->number = cleanup_policy_parse(value->text);
    return property->number != 0;
}

static bool read_duration(const AstExpr *value, Property *property)
{
    static const struct {
        const char *plural;
        int64_t ms;
    } units[] = {
        {"MILLISECONDS", 1}, {"SECONDS", SECOND_MS}, {"MINUTES", MINUTE_MS},
        {"HOURS", HOUR_MS},  {"DAYS", DAY_MS},
    };
    int64_t count;
    const char *unit;
    if (value->kind != AST_STRING || !read_leading_number(value->text, &count, &unit))
        return false;
    unit += strspn(unit, " ");
    size_t length = strlen(unit);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (length + 1 >= strlen(units[i].plural) &&
            strncasecmp(unit, units[i].plural, length) == 0)
            return count > 0 && !__builtin_mul_overflow(count, units[i].ms, &property->number);
    }
    return false;
}

typedef struct ValueKind {
    bool (*read)(const AstExpr *value, Property *property);
    const char *expected;
} ValueKind;

static const ValueKind text_value = {read_text, "a string in single quotes"};
static const ValueKind name_value = {read_name, "a name in single quotes, such as 'shop.Order'"};
static const ValueKind pattern_value = {read_name, "a regular expression such as 'events_.*'"};
static const ValueKind bound_value = {
    read_text, "'earliest', 'latest', a timestamp in quotes, or '{\"topic\":{\"0\":42}}'"};
static const ValueKind nullable_value = {read_nullable, "'OPTIONAL' or 'WRAPPER'"};
static const ValueKind count_value = {read_count, "a positive integer"};
static const ValueKind amount_value = {read_amount, "an integer from 0 to 2147483647"};
static const ValueKind policy_value = {read_policy, "'dead_letter', 'skip' or 'fail'"};
static const ValueKind processing_policy_value = {read_processing_policy,
                                                  "'null', 'dead_letter', 'skip' or 'fail'"};
static const ValueKind retention_value = {read_retention, "a positive integer, or -1 for no limit"};
static const ValueKind flag_value = {read_flag, "true or false"};
static const ValueKind delimiter_value = {
    read_delimiter, "'SPACE', 'TAB' or one ASCII character other than a quote or line break"};
static const ValueKind window_kind_value = {read_window_kind,
                                            "'TUMBLING', 'HOPPING', 'SLIDING' or 'SESSION'"};
static const ValueKind state_store_value = {read_state_store, "'disk' or 'memory'"};
static const ValueKind output_mode_value = {read_output_mode,
                                            "'append', 'error_if_exists' or 'ignore_if_exists'"};
static const ValueKind cleanup_policy_value = {read_cleanup_policy,
                                               "'delete', 'compact' or 'compact,delete'"};
static const ValueKind time_semantics_value = {read_time_semantics,
                                               "'event', 'ingestion' or 'processing'"};
static const ValueKind duration_value = {read_duration, "a positive duration such as '30 SECONDS'"};

typedef enum PropertyUse {
    FOR_ANY_STATEMENT,
    FOR_ANY_CREATE,
    FOR_DECLARATION, /* In CREATE ... AS SELECT, it follows from the query. */
    FOR_SINK,        /* CREATE ... AS SELECT alone. */
    FOR_INSERT,
    FOR_QUERY,
} PropertyUse;

static const struct {
    const char *name;
    const ValueKind *value;
    PropertyUse use;
} definitions[PROPERTY_COUNT] = {
    [PROPERTY_KAFKA_TOPIC] = {"KAFKA_TOPIC", &text_value, FOR_ANY_CREATE},
    [PROPERTY_KAFKA_TOPIC_PATTERN] = {"KAFKA_TOPIC_PATTERN", &pattern_value, FOR_ANY_CREATE},
    [PROPERTY_PARTITIONS] = {"PARTITIONS", &count_value, FOR_ANY_CREATE},
    [PROPERTY_REPLICAS] = {"REPLICAS", &count_value, FOR_ANY_CREATE},
    [PROPERTY_RETENTION_MS] = {"RETENTION_MS", &retention_value, FOR_ANY_CREATE},
    [PROPERTY_FORMAT] = {"FORMAT", &text_value, FOR_ANY_CREATE},
    [PROPERTY_KEY_FORMAT] = {"KEY_FORMAT", &text_value, FOR_ANY_CREATE},
    [PROPERTY_VALUE_FORMAT] = {"VALUE_FORMAT", &text_value, FOR_ANY_CREATE},
    [PROPERTY_KEY_DELIMITER] = {"KEY_DELIMITER", &delimiter_value, FOR_ANY_CREATE},
    [PROPERTY_VALUE_DELIMITER] = {"VALUE_DELIMITER", &delimiter_value, FOR_ANY_CREATE},
    [PROPERTY_KEY_SCHEMA_ID] = {"KEY_SCHEMA_ID", &count_value, FOR_ANY_CREATE},
    [PROPERTY_VALUE_SCHEMA_ID] = {"VALUE_SCHEMA_ID", &count_value, FOR_ANY_CREATE},
    [PROPERTY_KEY_SCHEMA_FULL_NAME] = {"KEY_SCHEMA_FULL_NAME", &name_value, FOR_ANY_CREATE},
    [PROPERTY_VALUE_SCHEMA_FULL_NAME] = {"VALUE_SCHEMA_FULL_NAME", &name_value, FOR_ANY_CREATE},
    [PROPERTY_KEY_AVRO_SCHEMA_FULL_NAME] = {"KEY_AVRO_SCHEMA_FULL_NAME", &name_value,
                                            FOR_ANY_CREATE},
    [PROPERTY_VALUE_AVRO_SCHEMA_FULL_NAME] = {"VALUE_AVRO_SCHEMA_FULL_NAME", &name_value,
                                              FOR_ANY_CREATE},
    [PROPERTY_KEY_NULLABLE] = {"KEY_PROTOBUF_NULLABLE_REPRESENTATION", &nullable_value,
                               FOR_ANY_CREATE},
    [PROPERTY_VALUE_NULLABLE] = {"VALUE_PROTOBUF_NULLABLE_REPRESENTATION", &nullable_value,
                                 FOR_ANY_CREATE},
    [PROPERTY_WRAP_SINGLE_VALUE] = {"WRAP_SINGLE_VALUE", &flag_value, FOR_ANY_CREATE},
    [PROPERTY_TIMESTAMP] = {"TIMESTAMP", &text_value, FOR_ANY_CREATE},
    [PROPERTY_TIMESTAMP_FORMAT] = {"TIMESTAMP_FORMAT", &text_value, FOR_ANY_CREATE},
    [PROPERTY_TIME_SEMANTICS] = {"TIME_SEMANTICS", &time_semantics_value, FOR_ANY_CREATE},
    [PROPERTY_WINDOW_TYPE] = {"WINDOW_TYPE", &window_kind_value, FOR_DECLARATION},
    [PROPERTY_WINDOW_SIZE] = {"WINDOW_SIZE", &duration_value, FOR_DECLARATION},
    [PROPERTY_STATE_STORE] = {"STATE_STORE", &state_store_value, FOR_ANY_CREATE},
    [PROPERTY_STATE_TTL] = {"STATE_TTL", &duration_value, FOR_ANY_CREATE},
    [PROPERTY_CLEANUP_POLICY] = {"CLEANUP_POLICY", &cleanup_policy_value, FOR_ANY_CREATE},
    [PROPERTY_DESCRIPTION] = {"DESCRIPTION", &text_value, FOR_ANY_CREATE},
    [PROPERTY_OUTPUT_MODE] = {"OUTPUT_MODE", &output_mode_value, FOR_SINK},
    [PROPERTY_ROUTE_BY] = {"ROUTE_BY", &text_value, FOR_QUERY},
    [PROPERTY_HEADERS_FROM] = {"HEADERS_FROM", &text_value, FOR_QUERY},
    [PROPERTY_START_OFFSET] = {"START_OFFSET", &bound_value, FOR_ANY_STATEMENT},
    [PROPERTY_END_OFFSET] = {"END_OFFSET", &bound_value, FOR_ANY_STATEMENT},
    [PROPERTY_INFER_SCHEMA] = {"INFER_SCHEMA", &flag_value, FOR_DECLARATION},
    [PROPERTY_CLIENT_TUNING] = {CLIENT_TUNING_PREFIX "<setting>", &text_value, FOR_ANY_STATEMENT},
    [PROPERTY_QUERY_ID] = {"QUERY_ID", &text_value, FOR_INSERT},
    [PROPERTY_ON_ERROR] = {"ON_ERROR", &policy_value, FOR_QUERY},
    [PROPERTY_ON_DESERIALIZATION_ERROR] = {"ON_DESERIALIZATION_ERROR", &policy_value, FOR_QUERY},
    [PROPERTY_ON_PROCESSING_ERROR] = {"ON_PROCESSING_ERROR", &processing_policy_value, FOR_QUERY},
    [PROPERTY_ON_PRODUCTION_ERROR] = {"ON_PRODUCTION_ERROR", &policy_value, FOR_QUERY},
    [PROPERTY_DEAD_LETTER_TOPIC] = {"DEAD_LETTER_TOPIC", &text_value, FOR_QUERY},
    [PROPERTY_RETRY_ATTEMPTS] = {"RETRY_ATTEMPTS", &amount_value, FOR_QUERY},
    [PROPERTY_RETRY_BACKOFF_MS] = {"RETRY_BACKOFF_MS", &amount_value, FOR_QUERY},
};

/* ksqlDB has these, so they are not misspellings. */
static const char *const unsupported_names[] = {
    "SOURCE_CONNECTOR",
    "SOURCED_BY_CONNECTOR",
};

const char *property_name(PropertyId id)
{
    return definitions[id].name;
}

static Status find_property(AstName name, PropertyId *id, Error *err)
{
    Suggestion suggestion = {.typed = name.text};
    for (*id = 0; *id < PROPERTY_COUNT; (*id)++) {
        if (strcasecmp(name.text, definitions[*id].name) == 0)
            return STATUS_OK;
        suggestion_offer(&suggestion, definitions[*id].name);
    }
    for (size_t i = 0; i < COUNT_OF(unsupported_names); i++) {
        if (strcasecmp(name.text, unsupported_names[i]) == 0)
            return error_at(err, name.span, "weir does not support the property %s",
                            unsupported_names[i]);
    }
    error_fill(err, ERROR_STATEMENT, name.span, "unknown property %s", name.text);
    return suggestion_hint(&suggestion, err);
}

static Status check_use(const AstStatement *statement, PropertyId id, Span span, Error *err)
{
    const char *name = definitions[id].name;
    PropertyUse use = definitions[id].use;
    if (use == FOR_ANY_STATEMENT)
        return STATUS_OK;
    if (use == FOR_QUERY && statement->kind == AST_CREATE_SOURCE) {
        error_fill(err, ERROR_STATEMENT, span, "%s belongs to a query, not to what it reads", name);
        return error_hint(err, "Give it to CREATE ... AS SELECT or INSERT INTO ... SELECT.");
    }
    if (use == FOR_SINK && statement->kind == AST_CREATE_SOURCE)
        return error_at(err, span, "%s belongs to a query: give it to CREATE ... AS SELECT", name);
    if (use == FOR_DECLARATION && statement->kind == AST_CREATE_AS_SELECT)
        return error_at(err, span, "%s cannot be set here, because it follows from the query",
                        name);
    if (use == FOR_INSERT && statement->kind != AST_INSERT_SELECT)
        return error_at(err, span, "%s applies only to INSERT INTO ... SELECT", name);
    if (use != FOR_INSERT && use != FOR_QUERY && statement->kind == AST_INSERT_SELECT)
        return error_at(err, span, "%s cannot be set here, because the stream has settled it",
                        name);
    return STATUS_OK;
}

static Status read_tuning(const AstProperty *given, ClientTuning *tuning, Error *err)
{
    const AstExpr *value = given->value;
    char number[24];
    const char *text = value->kind == AST_STRING ? value->text : "";
    if (value->kind == AST_BOOLEAN)
        text = value->integer ? "true" : "false";
    if (value->kind == AST_INTEGER) {
        snprintf(number, sizeof number, "%" PRId64, value->integer);
        text = number;
    }
    const char *name = given->name.text + strlen(CLIENT_TUNING_PREFIX);
    if (client_tuning_set(tuning, name, text, err) == STATUS_OK)
        return STATUS_OK;
    err->span = given->name.span;
    return STATUS_ERROR;
}

Status properties_read(const AstStatement *statement, Properties *properties, Error *err)
{
    *properties = (Properties){0};
    for (size_t i = 0; i < statement->properties.count; i++) {
        const AstProperty *given = &statement->properties.items[i];
        if (strncasecmp(given->name.text, CLIENT_TUNING_PREFIX, strlen(CLIENT_TUNING_PREFIX)) ==
            0) {
            TRY(read_tuning(given, &properties->tuning, err));
            continue;
        }
        PropertyId id;
        TRY(find_property(given->name, &id, err));
        const char *name = definitions[id].name;
        Property *property = &properties->of[id];
        if (property_is_set(property))
            return error_at(err, given->name.span, "the property %s is given twice", name);
        TRY(check_use(statement, id, given->name.span, err));
        *property = (Property){.name = name, .span = given->value->span};
        if (!definitions[id].value->read(given->value, property))
            return error_at(err, property->span, "%s must be %s", name,
                            definitions[id].value->expected);
    }
    return STATUS_OK;
}

/* A name inside a string follows SQL's rules: it is upper case unless it is quoted. */
static const char *unquote_name(Arena *arena, const char *text)
{
    size_t length = strlen(text);
    char *name = ARENA_ARRAY(arena, char, length + 1);
    bool quoted = length >= 2 && (text[0] == '`' || text[0] == '"') && text[length - 1] == text[0];
    if (!quoted) {
        for (size_t i = 0; i < length; i++)
            name[i] = (char)toupper((unsigned char)text[i]);
        return name;
    }
    char *end = name;
    for (size_t i = 1; i < length - 1; i += text[i] == text[0] ? 2 : 1)
        *end++ = text[i];
    return name;
}

Status property_find_column(const Property *property, const Source *source, Arena *arena,
                            int *index, Error *err)
{
    const char *name = unquote_name(arena, property->text);
    *index = schema_find(source->schema, name);
    if (*index >= 0)
        return STATUS_OK;
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < source->schema.count; i++)
        suggestion_offer(&suggestion, source->schema.columns[i].name);
    error_fill(err, ERROR_STATEMENT, property->span, "%s names %s, which is not a column of %s",
               property->name, name, source->name);
    return suggestion_hint(&suggestion, err);
}

typedef struct Printer {
    Buffer *out;
    PropertySet omitted;
    const char *separator;
} Printer;

static bool print_name(Printer *printer, PropertyId id)
{
    if ((printer->omitted & property_bit(id)) != 0)
        return false;
    buffer_append_format(printer->out, "%s%s=", printer->separator, definitions[id].name);
    printer->separator = ", ";
    return true;
}

static void print_text(Printer *printer, PropertyId id, const char *text)
{
    if (print_name(printer, id))
        ast_print_string(printer->out, text);
}

static void print_column(Printer *printer, PropertyId id, const char *name)
{
    if (name == NULL)
        return;
    Buffer quoted = {0};
    name_print_quoted(&quoted, name);
    print_text(printer, id, buffer_text(&quoted));
    buffer_free(&quoted);
}

static void print_count(Printer *printer, PropertyId id, int32_t count)
{
    if (count > 0 && print_name(printer, id))
        buffer_append_format(printer->out, "%" PRId32, count);
}

static void print_duration(Printer *printer, PropertyId id, int64_t duration_ms)
{
    if (duration_ms > 0 && print_name(printer, id))
        buffer_append_format(printer->out, "'%" PRId64 " MILLISECONDS'", duration_ms);
}

static void print_format(Printer *printer, const RecordPart *part, FormatSpec spec)
{
    print_text(printer, part->format, spec.format->name);
    print_count(printer, part->schema_id, spec.schema_id);
    if (spec.full_name != NULL)
        print_text(printer, part->full_name, spec.full_name);
    if (spec.nullable != NULLABLE_AS_DEFAULT)
        print_text(printer, part->nullable, nullable_names[spec.nullable]);
    if (!spec.format->has_delimiter)
        return;
    const char character[] = {spec.delimiter, '\0'};
    const char *word = spec.delimiter == ' ' ? "SPACE" : "TAB";
    print_text(printer, part->delimiter, isblank((unsigned char)spec.delimiter) ? word : character);
}

static void print_topics(Printer *printer, const Source *source)
{
    TopicSet topics = source_topics(source);
    Buffer names = {0};
    topic_set_print_names(&names, &topics);
    if (topics.name_count > 0)
        print_text(printer, PROPERTY_KAFKA_TOPIC, buffer_text(&names));
    buffer_free(&names);
    if (topics.pattern != NULL)
        print_text(printer, PROPERTY_KAFKA_TOPIC_PATTERN, topics.pattern);
}

static void print_tuning(Printer *printer, const ClientTuning *tuning)
{
    if ((printer->omitted & property_bit(PROPERTY_CLIENT_TUNING)) != 0)
        return;
    Arena arena = {0};
    for (size_t i = 0; i < CLIENT_SETTING_COUNT; i++) {
        if (!tuning->is_set[i])
            continue;
        buffer_append_format(printer->out, "%s'" CLIENT_TUNING_PREFIX "%s'='%s'",
                             printer->separator, client_setting_name(i),
                             client_tuning_value(tuning, i, &arena));
        printer->separator = ", ";
    }
    arena_free(&arena);
}

void properties_print(Buffer *out, const Source *source, PropertySet omitted)
{
    Printer printer = {.out = out, .omitted = omitted, .separator = ""};
    buffer_append_text(out, "WITH (");
    print_topics(&printer, source);
    print_count(&printer, PROPERTY_PARTITIONS, source->partitions);
    print_count(&printer, PROPERTY_REPLICAS, source->replicas);
    print_format(&printer, &key_part, source->key_format);
    print_format(&printer, &value_part, source->value_format);
    FormatSpec value = source->value_format;
    bool wrapped = value.format->can_wrap && source_part(source, COLUMN_VALUE).count == 1;
    if ((value.unwrapped || wrapped) && print_name(&printer, PROPERTY_WRAP_SINGLE_VALUE))
        buffer_append_text(out, value.unwrapped ? "false" : "true");
    if (source->timestamp_column >= 0)
        print_column(&printer, PROPERTY_TIMESTAMP,
                     source->schema.columns[source->timestamp_column].name);
    if (source->timestamp_format != NULL)
        print_text(&printer, PROPERTY_TIMESTAMP_FORMAT, source->timestamp_format);
    if (source->time_semantics != TIME_UNSTATED)
        print_text(&printer, PROPERTY_TIME_SEMANTICS, time_semantics_names[source->time_semantics]);
    print_duration(&printer, PROPERTY_STATE_TTL, source->state_ttl_ms);
    if (source->state_in_memory)
        print_text(&printer, PROPERTY_STATE_STORE, "memory");
    if (source->window_kind != WINDOW_NONE)
        print_text(&printer, PROPERTY_WINDOW_TYPE, window_kind_names[source->window_kind]);
    print_duration(&printer, PROPERTY_WINDOW_SIZE, source->window_size_ms);
    if (source->description != NULL)
        print_text(&printer, PROPERTY_DESCRIPTION, source->description);
    print_column(&printer, PROPERTY_ROUTE_BY, source->route_by);
    print_column(&printer, PROPERTY_HEADERS_FROM, source->headers_from);
    if (source->start_offset != NULL)
        print_text(&printer, PROPERTY_START_OFFSET, source->start_offset);
    if (source->end_offset != NULL)
        print_text(&printer, PROPERTY_END_OFFSET, source->end_offset);
    print_tuning(&printer, &source->tuning);
    buffer_append_byte(out, ')');
}
