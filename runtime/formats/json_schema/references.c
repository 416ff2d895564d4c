#include "runtime/formats/json_schema/references.h"

#include <ctype.h>

#include "base/text_number.h"
#include "runtime/formats/json_document.h"
#include "runtime/formats/schema_support.h"

Status json_library_open(JsonLibrary *library, const SchemaText *text, JsonPlace *root, Error *err)
{
    for (size_t i = 0; i < library->documents.count; i++) {
        *root = (JsonPlace){library->documents.items[i].root, i};
        if (library->documents.items[i].text == text)
            return STATUS_OK;
    }
    *root = (JsonPlace){.document = library->documents.count};
    TRY(json_document_parse(bytes_of(text->text), &root->json, err));
    VECTOR_PUSH_IN(library->arena, &library->documents, (JsonSchemaDocument){text, root->json});
    return STATUS_OK;
}

void json_library_close(JsonLibrary *library)
{
    for (size_t i = 0; i < library->documents.count; i++)
        json_object_put(library->documents.items[i].root);
}

static bool starts_with(Bytes text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static Bytes without_leading_dots(Bytes address)
{
    while (starts_with(address, "./") || starts_with(address, "../"))
        address = bytes_after(address, address.data[1] == '/' ? 2 : 3);
    return address;
}

/* Whether two addresses are the same, or one is the other relative to some base. */
static bool is_same_address(Bytes a, Bytes b)
{
    a = without_leading_dots(a);
    b = without_leading_dots(b);
    if (a.length < b.length)
        return is_same_address(b, a);
    size_t base = a.length - b.length;
    return b.length > 0 && bytes_equal(bytes_after(a, base), b) &&
           (base == 0 || a.data[base - 1] == '/' || b.data[0] == '/');
}

static bool has_identifier(json_object *json, Bytes wanted, bool is_anchor)
{
    const char *anchor = json_document_text(json, "$anchor");
    if (is_anchor && anchor != NULL)
        return bytes_equal(bytes_of(anchor), wanted);
    const char *id = json_document_text(json, "$id");
    if (id == NULL)
        id = json_document_text(json, "id");
    if (id == NULL)
        return false;
    if (is_anchor)
        return id[0] == '#' && bytes_equal(bytes_of(id + 1), wanted);
    return is_same_address((Bytes){id, strcspn(id, "#")}, wanted);
}

/* The schema that calls itself so, at any depth of definitions, or NULL. */
static json_object *find_identified(json_object *json, Bytes wanted, bool is_anchor)
{
    if (!json_object_is_type(json, json_type_object))
        return NULL;
    if (has_identifier(json, wanted, is_anchor))
        return json;
    JSON_DOCUMENT_EACH_MEMBER(json, member) {
        json_object *found = find_identified(member.val, wanted, is_anchor);
        if (found != NULL)
            return found;
    }
    return NULL;
}

static const SchemaImport *find_import(const SchemaText *text, Bytes address)
{
    const SchemaImport *found = NULL;
    for (size_t i = 0; i < text->import_count; i++) {
        Bytes name = bytes_of(text->imports[i].name);
        if (bytes_equal(name, address) || (found == NULL && is_same_address(name, address)))
            found = &text->imports[i];
    }
    return found;
}

/* Takes one step off a JSON Pointer in a URI, which starts with its slash, and undoes its escapes.
 */
static const char *take_step(const char **pointer, Arena *arena)
{
    const char *at = *pointer + 1;
    char *step = ARENA_ARRAY(arena, char, strcspn(at, "/") + 1);
    for (char *end = step; *at != '\0' && *at != '/'; at++) {
        if (at[0] == '~' && (at[1] == '0' || at[1] == '1')) {
            *end++ = *++at == '0' ? '~' : '/';
        } else if (at[0] == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2])) {
            *end++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *end++ = *at;
        }
    }
    *pointer = at;
    return step;
}

static json_object *follow_pointer(json_object *json, const char *pointer, Arena *arena)
{
    while (*pointer != '\0' && json != NULL) {
        const char *step = take_step(&pointer, arena);
        int64_t index;
        if (json_object_is_type(json, json_type_array) &&
            text_integer_parse(bytes_of(step), 0, INT32_MAX, &index))
            json = json_object_array_get_idx(json, (size_t)index);
        else
            json = json_object_object_get(json, step);
    }
    return json;
}

Status json_library_resolve(JsonLibrary *library, JsonPlace from, const char *reference,
                            JsonPlace *target, Error *err)
{
    JsonSchemaDocument home = library->documents.items[from.document];
    Bytes address = {reference, strcspn(reference, "#")};
    const char *fragment = reference + address.length + (reference[address.length] == '#');
    const SchemaImport *import = find_import(home.text, address);
    *target = (JsonPlace){home.root, from.document};
    if (import != NULL && json_library_open(library, import->schema, target, err) != STATUS_OK)
        return schema_wrap_place(err, "reference", import->name);
    if (import == NULL && address.length > 0)
        target->json = find_identified(home.root, address, false);
    if (target->json == NULL &&
        (starts_with(address, "http://") || starts_with(address, "https://")))
        return STATUS_OK;

    if (fragment[0] == '/')
        target->json = follow_pointer(target->json, fragment, library->arena);
    else if (fragment[0] != '\0')
        target->json = find_identified(target->json, bytes_of(fragment), true);
    if (target->json == NULL)
        return error_set(err, ERROR_REQUEST,
                         "the \"$ref\" %s names nothing in the schema or in its references",
                         schema_excerpt(reference).text);
    return STATUS_OK;
}
