#include "cli/client/answer.h"

json_object *answer_member(json_object *object, const char *name)
{
    json_object *member = NULL;
    return json_object_object_get_ex(object, name, &member) ? member : NULL;
}

const char *answer_text(json_object *object, const char *name)
{
    json_object *member = answer_member(object, name);
    return member != NULL ? json_object_get_string(member) : "";
}

size_t answer_count(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

double answer_restored_percent(json_object *query)
{
    json_object *restore = answer_member(query, "restoring");
    double total = json_object_get_double(answer_member(restore, "total"));
    return total > 0 ? 100 * json_object_get_double(answer_member(restore, "replayed")) / total
                     : -1;
}

/* Takes `prefix` and the number after it off the front of *text, or returns 0. */
static uint32_t take_number(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0)
        return 0;
    char *end = NULL;
    unsigned long number = strtoul(*text + length, &end, 10);
    *text = end;
    return number <= INT32_MAX ? (uint32_t)number : 0;
}

Status answer_error(const char *message, Error *err)
{
    const char *rest = message;
    Span span = {.line = take_number(&rest, "line ")};
    span.column = take_number(&rest, ":");
    if (span.line > 0 && span.column > 0 && strncmp(rest, ": ", 2) == 0)
        message = rest + 2;
    else
        span = (Span){0};
    const char *last_line = strrchr(message, '\n');
    if (last_line == NULL || strlen(last_line) > sizeof err->hint)
        return error_at(err, span, "%s", message);
    error_fill(err, ERROR_STATEMENT, span, "%.*s", (int)(last_line - message), message);
    return error_hint(err, "%s", last_line + 1);
}
