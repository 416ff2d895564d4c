#include "cli/test/document.h"

#include <ctype.h>

#include "base/suggest.h"

Status document_parse(Excerpt excerpt, Document *document, Failure *failure)
{
    Error *err = &failure->error;
    *document = (Document){.excerpt = excerpt};
    if (json_document_parse(excerpt.text, &document->root, err) != STATUS_OK) {
        err->span.line += excerpt.line - 1;
        return failure_place(failure, excerpt.path, (Span){0});
    }
    if (json_object_is_type(document->root, json_type_object))
        return STATUS_OK;
    json_object_put(document->root);
    document->root = NULL;
    error_fill(err, ERROR_REQUEST, (Span){0}, "expected a JSON object");
    error_fill_hint(err, "`weir test --help` shows the form of each file.");
    return failure_place(failure, excerpt.path, (Span){.line = excerpt.line});
}

static void advance(Excerpt *rest, size_t length)
{
    for (size_t i = 0; i < length; i++)
        rest->line += rest->text.data[i] == '\n';
    rest->text = bytes_after(rest->text, length);
}

static void skip_space(Excerpt *rest)
{
    while (rest->text.length > 0 && isspace((unsigned char)rest->text.data[0]))
        advance(rest, 1);
}

/* Up to the colon, comma or bracket that ends the name or value at the start of `text`. */
static size_t item_length(Bytes text)
{
    size_t depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.length; i++) {
        char next = text.data[i];
        if (next == '"')
            in_string = !in_string;
        else if (in_string)
            i += next == '\\';
        else if (next == '{' || next == '[')
            depth++;
        else if (depth == 0 && strchr(":,]}", next) != NULL)
            return i;
        else if (next == '}' || next == ']')
            depth--;
    }
    return text.length;
}

/* Steps over the bracket or separator at the start of `rest`, and takes the item that follows. */
static bool take_item(Excerpt *rest, Excerpt *item)
{
    skip_space(rest);
    if (rest->text.length == 0 || strchr("{[:,", rest->text.data[0]) == NULL)
        return false;
    advance(rest, 1);
    skip_space(rest);
    *item = *rest;
    item->text.length = item_length(rest->text);
    advance(rest, item->text.length);
    return item->text.length > 0;
}

Excerpt excerpt_member(Excerpt object, const char *name)
{
    size_t length = strlen(name);
    Excerpt found = object;
    Excerpt key;
    Excerpt value;
    while (take_item(&object, &key) && take_item(&object, &value)) {
        /* Of a repeated name, json-c keeps the last. */
        if (key.text.length >= length + 2 && memcmp(key.text.data + 1, name, length) == 0 &&
            key.text.data[length + 1] == '"')
            found = value;
    }
    return found;
}

Excerpt excerpt_element(Excerpt array, size_t index)
{
    Excerpt rest = array;
    Excerpt element;
    for (size_t i = 0; take_item(&rest, &element); i++) {
        if (i == index)
            return element;
    }
    return array;
}

static Status blame(Excerpt excerpt, Failure *failure)
{
    failure->error.span = (Span){0};
    return failure_place(failure, excerpt.path, (Span){.line = excerpt.line});
}

Status document_blame(const Document *document, const char *member, Failure *failure)
{
    return blame(excerpt_member(document->excerpt, member), failure);
}

Status document_blame_element(const Document *document, const char *member, size_t index,
                              Failure *failure)
{
    return blame(excerpt_element(excerpt_member(document->excerpt, member), index), failure);
}

Status member_optional(json_object *object, const char *name, json_type type, json_object **value,
                       Error *err)
{
    *value = json_object_object_get(object, name);
    if (*value == NULL || json_object_is_type(*value, type))
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST, "\"%s\" must be of type %s, not %s", name,
                     json_type_to_name(type), json_type_to_name(json_object_get_type(*value)));
}

Status member_text(json_object *object, const char *name, const char **text, Error *err)
{
    json_object *value;
    TRY(member_optional(object, name, json_type_string, &value, err));
    if (value == NULL)
        return error_set(err, ERROR_REQUEST, "expected an object with a \"%s\"", name);
    *text = json_object_get_string(value);
    return STATUS_OK;
}

static Status check_member(const char *name, const char *const *known, Error *err)
{
    if (strcmp(name, "comment") == 0 || strcmp(name, "comments") == 0 ||
        strcmp(name, "description") == 0)
        return STATUS_OK;
    Suggestion suggestion = {.typed = name};
    for (; *known != NULL; known++) {
        if (strcmp(name, *known) == 0)
            return STATUS_OK;
        suggestion_offer(&suggestion, *known);
    }
    error_fill(err, ERROR_REQUEST, (Span){0}, "weir does not support the member \"%s\" here", name);
    return suggestion_hint(&suggestion, err);
}

Status members_check(json_object *object, const char *const *known, Error *err)
{
    if (!json_object_is_type(object, json_type_object))
        return error_set(err, ERROR_REQUEST, "expected a JSON object");
    struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator member = json_object_iter_begin(object);
         !json_object_iter_equal(&member, &end); json_object_iter_next(&member))
        TRY(check_member(json_object_iter_peek_name(&member), known, err));
    return STATUS_OK;
}

size_t element_count(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}
