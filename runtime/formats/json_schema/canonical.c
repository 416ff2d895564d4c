/* One spelling for a schema: no white space, and members in order of name. The members of
 * "properties" keep their order, since it is that of the columns. */
#include "runtime/formats/json/writer.h"
#include "runtime/formats/json_document.h"
#include "runtime/formats/json_schema/json_schema.h"

static void print_value(Buffer *out, json_object *json, bool keeps_order);

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void print_object(Buffer *out, json_object *object, bool keeps_order)
{
    const char **names = MEMORY_ARRAY(const char *, (size_t)json_object_object_length(object) + 1);
    size_t count = 0;
    JSON_DOCUMENT_EACH_MEMBER(object, member)
        names[count++] = member.key;
    if (!keeps_order)
        qsort((void *)names, count, sizeof *names, compare_names);
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(out, i > 0 ? "," : "");
        json_write_string(out, bytes_of(names[i]), JSON_STYLE_RECORD);
        buffer_append_byte(out, ':');
        print_value(out, json_object_object_get(object, names[i]),
                    !keeps_order && strcmp(names[i], "properties") == 0);
    }
    buffer_append_byte(out, '}');
    free((void *)names);
}

static void print_value(Buffer *out, json_object *json, bool keeps_order)
{
    if (json_object_is_type(json, json_type_object)) {
        print_object(out, json, keeps_order);
    } else if (json_object_is_type(json, json_type_array)) {
        buffer_append_byte(out, '[');
        for (size_t i = 0; i < json_object_array_length(json); i++) {
            buffer_append_text(out, i > 0 ? "," : "");
            print_value(out, json_object_array_get_idx(json, i), false);
        }
        buffer_append_byte(out, ']');
    } else {
        json_document_print(out, json);
    }
}

Bytes json_schema_canonical(json_object *schema, Arena *arena)
{
    Buffer text = {0};
    print_value(&text, schema, false);
    Bytes canonical = arena_copy_bytes(arena, buffer_bytes(&text));
    buffer_free(&text);
    return canonical;
}
