#include "server/document.h"

#include "base/check.h"

static json_object *allocated(json_object *document)
{
    CHECK(document != NULL);
    return document;
}

json_object *document_object(void)
{
    return allocated(json_object_new_object());
}

json_object *document_array(void)
{
    return allocated(json_object_new_array());
}

json_object *document_text(const char *text)
{
    return text != NULL ? allocated(json_object_new_string(text)) : NULL;
}

json_object *document_number(int64_t number)
{
    return allocated(json_object_new_int64(number));
}

void document_put(json_object *object, const char *name, json_object *child)
{
    CHECK(json_object_object_add(object, name, child) == 0);
}

void document_put_text(json_object *object, const char *name, const char *text)
{
    document_put(object, name, document_text(text));
}

void document_put_number(json_object *object, const char *name, int64_t number)
{
    document_put(object, name, document_number(number));
}

void document_put_flag(json_object *object, const char *name, bool flag)
{
    document_put(object, name, allocated(json_object_new_boolean(flag)));
}

void document_append(json_object *array, json_object *child)
{
    CHECK(json_object_array_add(array, child) == 0);
}

json_object *document_put_object(json_object *object, const char *name)
{
    json_object *child = document_object();
    document_put(object, name, child);
    return child;
}

json_object *document_put_array(json_object *object, const char *name)
{
    json_object *child = document_array();
    document_put(object, name, child);
    return child;
}

json_object *document_append_object(json_object *array)
{
    json_object *child = document_object();
    document_append(array, child);
    return child;
}

const char *document_print(json_object *document)
{
    const char *text = json_object_to_json_string_ext(document, JSON_C_TO_STRING_PLAIN |
                                                                    JSON_C_TO_STRING_NOSLASHESCAPE);
    CHECK(text != NULL);
    return text;
}
