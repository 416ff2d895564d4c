/* One spelling for a schema: no white space, attributes in order of name, full names throughout,
 * and a type that has no attributes as its bare name. */
#include "base/check.h"
#include "runtime/formats/avro/avro.h"
#include "runtime/formats/json/normalize.h"
#include "runtime/formats/json/writer.h"
#include "runtime/formats/json_document.h"

typedef struct Printer {
    Buffer text;
    Arena names;
} Printer;

static void print_type(Printer *printer, json_object *type, const char *namespace);

static void print_string(Printer *printer, const char *text)
{
    json_write_string(&printer->text, bytes_of(text), JSON_STYLE_RECORD);
}

static void print_reference(Printer *printer, const char *name, const char *namespace)
{
    for (AvroKind kind = AVRO_NULL; kind <= AVRO_STRING; kind++) {
        if (strcmp(name, avro_kind_name(kind)) == 0)
        namespace = "";
    }
    print_string(printer, avro_qualify(name, namespace, &printer->names));
}

typedef void ElementPrinter(Printer *printer, json_object *element, const char *namespace);

static void print_each(Printer *printer, json_object *array, const char *namespace,
                       ElementPrinter *print)
{
    buffer_append_byte(&printer->text, '[');
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        buffer_append_text(&printer->text, i > 0 ? "," : "");
        print(printer, json_object_array_get_idx(array, i), namespace);
    }
    buffer_append_byte(&printer->text, ']');
}

/* The first member follows the brace, and every other a comma. */
static void print_member_name(Printer *printer, const char *name)
{
    if (printer->text.data[printer->text.length - 1] != '{')
        buffer_append_byte(&printer->text, ',');
    print_string(printer, name);
    buffer_append_byte(&printer->text, ':');
}

static void print_field(Printer *printer, json_object *field, const char *namespace)
{
    buffer_append_byte(&printer->text, '{');
    JSON_DOCUMENT_EACH_MEMBER(field, member) {
        print_member_name(printer, member.key);
        if (strcmp(member.key, "type") == 0)
            print_type(printer, member.val, namespace);
        else
            json_document_print(&printer->text, member.val);
    }
    buffer_append_byte(&printer->text, '}');
}

static void print_attributes(Printer *printer, json_object *type, const char *namespace)
{
    const char *kind = json_document_text(type, "type");
    bool is_record = strcmp(kind, "record") == 0 || strcmp(kind, "error") == 0;
    const char *full_name = NULL;
    if (is_record || strcmp(kind, "enum") == 0 || strcmp(kind, "fixed") == 0) {
        const char *own = json_document_text(type, "namespace");
        full_name = avro_qualify(json_document_text(type, "name"), own != NULL ? own : namespace,
                                 &printer->names);
        namespace = avro_namespace_of(full_name, &printer->names);
    }
    buffer_append_byte(&printer->text, '{');
    JSON_DOCUMENT_EACH_MEMBER(type, member) {
        if (full_name != NULL && strcmp(member.key, "namespace") == 0)
            continue;
        print_member_name(printer, member.key);
        if (full_name != NULL && strcmp(member.key, "name") == 0)
            print_string(printer, full_name);
        else if (is_record && strcmp(member.key, "fields") == 0)
            print_each(printer, member.val, namespace, print_field);
        else if ((strcmp(kind, "array") == 0 && strcmp(member.key, "items") == 0) ||
                 (strcmp(kind, "map") == 0 && strcmp(member.key, "values") == 0))
            print_type(printer, member.val, namespace);
        else
            json_document_print(&printer->text, member.val);
    }
    buffer_append_byte(&printer->text, '}');
}

static void print_type(Printer *printer, json_object *type, const char *namespace)
{
    if (json_object_is_type(type, json_type_array))
        print_each(printer, type, namespace, print_type);
    else if (json_object_is_type(type, json_type_string))
        print_reference(printer, json_object_get_string(type), namespace);
    else if (json_object_object_length(type) == 1)
        print_reference(printer, json_document_text(type, "type"), namespace);
    else
        print_attributes(printer, type, namespace);
}

Bytes avro_canonical(json_object *schema, Arena *arena)
{
    Printer printer = {0};
    print_type(&printer, schema, "");
    JsonScanner scanner = json_scanner(buffer_bytes(&printer.text));
    JsonToken token;
    Bytes sorted;
    CHECK(json_scan_value(&scanner, &token));
    CHECK(json_normalize(token, &printer.names, &sorted));
    sorted = arena_copy_bytes(arena, sorted);
    buffer_free(&printer.text);
    arena_free(&printer.names);
    return sorted;
}
