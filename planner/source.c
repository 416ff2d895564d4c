#include "planner/source.h"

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

const Source *source_copy(Arena *arena, const Source *source)
{
    Source *copy = ARENA_NEW(arena, Source);
    *copy = *source;
    copy->name = arena_copy_text(arena, source->name);
    copy->topic = arena_copy_text(arena, source->topic);
    copy->schema = schema_copy(arena, source->schema);
    return copy;
}

void source_print(Buffer *out, const Source *source)
{
    bool is_table = source->kind == SOURCE_TABLE;
    buffer_append_text(out, is_table ? "CREATE TABLE " : "CREATE STREAM ");
    name_print_quoted(out, source->name);
    buffer_append_text(out, " (");
    schema_print(out, source->schema, is_table ? "PRIMARY KEY" : "KEY");
    buffer_append_text(out, ") ");
    properties_print(out, source, 0);
    buffer_append_byte(out, ';');
}
