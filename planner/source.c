#include "planner/source.h"

#include "parser/print.h"
#include "planner/properties.h"

static const struct {
    const char *name;
    TypeKind type;
} pseudo_columns[] = {
    [PSEUDO_ROWTIME] = {"ROWTIME", TYPE_BIGINT},
    [PSEUDO_ROWPARTITION] = {"ROWPARTITION", TYPE_INT},
    [PSEUDO_ROWOFFSET] = {"ROWOFFSET", TYPE_BIGINT},
    [PSEUDO_WINDOWSTART] = {"WINDOWSTART", TYPE_BIGINT},
    [PSEUDO_WINDOWEND] = {"WINDOWEND", TYPE_BIGINT},
};

bool pseudo_column_find(const char *name, PseudoColumn *pseudo)
{
    for (size_t i = 0; i < COUNT_OF(pseudo_columns); i++) {
        if (strcmp(name, pseudo_columns[i].name) == 0) {
            *pseudo = (PseudoColumn)i;
            return true;
        }
    }
    return false;
}

Column pseudo_column(PseudoColumn pseudo)
{
    return (Column){pseudo_columns[pseudo].name, type_simple(pseudo_columns[pseudo].type),
                    COLUMN_PSEUDO};
}

const char *source_kind_name(SourceKind kind)
{
    return kind == SOURCE_TABLE ? "table" : "stream";
}

static const char *copy_if_present(Arena *arena, const char *text)
{
    return text != NULL ? arena_copy_text(arena, text) : NULL;
}

Source *source_copy(Arena *arena, const Source *source)
{
    Source *copy = ARENA_NEW(arena, Source);
    *copy = *source;
    copy->name = arena_copy_text(arena, source->name);
    copy->topic = arena_copy_text(arena, source->topic);
    copy->topic_set = topic_set_copy(arena, &source->topic_set);
    copy->start_offset = copy_if_present(arena, source->start_offset);
    copy->end_offset = copy_if_present(arena, source->end_offset);
    copy->schema = schema_copy(arena, source->schema);
    copy->timestamp_format = copy_if_present(arena, source->timestamp_format);
    copy->description = copy_if_present(arena, source->description);
    copy->key_format.full_name = copy_if_present(arena, source->key_format.full_name);
    copy->value_format.full_name = copy_if_present(arena, source->value_format.full_name);
    const char **header_keys = ARENA_ARRAY(arena, const char *, source->header_count);
    for (size_t i = 0; i < source->header_count; i++)
        header_keys[i] = copy_if_present(arena, source->header_keys[i]);
    copy->header_keys = header_keys;
    return copy;
}

bool source_names_topic(const Source *source, const char *topic)
{
    TopicSet topics = source_topics(source);
    return topic_set_names(&topics, topic);
}

bool source_reads_topic(const Source *source, const char *topic)
{
    TopicSet topics = source_topics(source);
    return topic_set_has(&topics, topic);
}

const Source *source_on_topic(const Source *source, const char *topic, Arena *arena)
{
    if (source == NULL || !source_has_topic_set(source))
        return source;
    Source *narrowed = ARENA_NEW(arena, Source);
    *narrowed = *source;
    narrowed->topic = topic;
    narrowed->topic_set = (TopicSet){0};
    return narrowed;
}

Schema source_part(const Source *source, ColumnRole role)
{
    return schema_part((Schema){source->schema.columns, source_first_header(source)}, role);
}

void source_print_columns(Buffer *out, const Source *source, const char *key_marker)
{
    size_t first_header = source_first_header(source);
    for (size_t i = 0; i < source->schema.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        schema_print(out, (Schema){source->schema.columns + i, 1}, key_marker);
        if (i < first_header)
            continue;
        const char *key = source->header_keys[i - first_header];
        buffer_append_text(out, key == NULL ? " HEADERS" : " HEADER(");
        if (key != NULL) {
            ast_print_string(out, key);
            buffer_append_byte(out, ')');
        }
    }
}

void source_print(Buffer *out, const Source *source)
{
    bool is_table = source->kind == SOURCE_TABLE;
    buffer_append_text(out, source->read_only ? "CREATE SOURCE " : "CREATE ");
    buffer_append_text(out, source->is_global ? "GLOBAL " : "");
    buffer_append_text(out, is_table ? "TABLE " : "STREAM ");
    name_print_quoted(out, source->name);
    buffer_append_text(out, " (");
    source_print_columns(out, source, is_table ? "PRIMARY KEY" : "KEY");
    buffer_append_text(out, ") ");
    properties_print(out, source, 0);
    buffer_append_byte(out, ';');
}

const char *source_sql(const Source *source, Arena *arena)
{
    Buffer sql = {0};
    source_print(&sql, source);
    const char *text = arena_copy_text(arena, buffer_text(&sql));
    buffer_free(&sql);
    return text;
}
