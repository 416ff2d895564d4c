#include "base/schema.h"

Schema schema_part(Schema schema, ColumnRole role)
{
    size_t first = 0;
    while (first < schema.count && schema.columns[first].role != role)
        first++;
    size_t end = first;
    while (end < schema.count && schema.columns[end].role == role)
        end++;
    return (Schema){end > first ? schema.columns + first : NULL, end - first};
}

int schema_find(Schema schema, const char *name)
{
    for (size_t i = 0; i < schema.count; i++) {
        if (strcmp(schema.columns[i].name, name) == 0)
            return (int)i;
    }
    return -1;
}

NameIndex schema_index(Arena *arena, Schema schema)
{
    NameIndex index = {0};
    for (size_t i = 0; i < schema.count; i++)
        name_index_add(arena, &index, schema.columns[i].name);
    return index;
}

Schema schema_copy(Arena *arena, Schema schema)
{
    Column *columns = ARENA_ARRAY(arena, Column, schema.count);
    for (size_t i = 0; i < schema.count; i++) {
        columns[i] = schema.columns[i];
        columns[i].name = arena_copy_text(arena, columns[i].name);
        columns[i].type = type_copy(arena, columns[i].type);
    }
    return (Schema){columns, schema.count};
}

void schema_print(Buffer *out, Schema schema, const char *key_marker)
{
    for (size_t i = 0; i < schema.count; i++) {
        const Column *column = &schema.columns[i];
        buffer_append_text(out, i > 0 ? ", " : "");
        name_print_quoted(out, column->name);
        buffer_append_byte(out, ' ');
        type_print(out, column->type);
        if (column->role == COLUMN_KEY && key_marker != NULL)
            buffer_append_format(out, " %s", key_marker);
    }
}
