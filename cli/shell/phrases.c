#include "cli/shell/phrases.h"

#include "cli/client/answer.h"
#include "parser/lexer.h"
#include "parser/print.h"

void phrase_value(Buffer *out, json_object *value)
{
    if (value != NULL && !json_object_is_type(value, json_type_array))
        json_document_print_unquoted(out, value);
    for (size_t i = 0; i < answer_count(value); i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        phrase_value(out, json_object_array_get_idx(value, i));
    }
}

static void print_members(Buffer *out, json_object *objects, const char *member)
{
    for (size_t i = 0; i < answer_count(objects); i++)
        buffer_append_format(out, "%s%s", i > 0 ? ", " : "",
                             answer_text(json_object_array_get_idx(objects, i), member));
}

void phrase_query_ids(Buffer *out, json_object *queries)
{
    print_members(out, queries, "id");
}

void phrase_count(Buffer *out, json_object *array)
{
    buffer_append_format(out, "%zu", answer_count(array));
}

void phrase_statement(Buffer *out, json_object *sql)
{
    if (!json_object_is_type(sql, json_type_string))
        return;
    Lexer lexer = lexer_of(sql_piece_of(json_document_string(sql)));
    const char *previous_end = NULL;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END_OF_TEXT;) {
        buffer_append_text(out, previous_end != NULL && token.start != previous_end ? " " : "");
        buffer_append_bytes(out, token_bytes(token));
        previous_end = lexer.rest.text.data;
    }
}

/* The states that servers report, which unlike the overall one may be PAUSED. */
static void print_states(Buffer *out, json_object *object)
{
    if (!json_object_is_type(object, json_type_object))
        return;
    struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator at = json_object_iter_begin(object);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
        buffer_append_format(out, "%s%s", out->length > 0 ? ", " : "",
                             json_object_iter_peek_name(&at));
}

void phrase_query_state(Buffer *out, json_object *query)
{
    print_states(out, answer_member(query, "statusCount"));
    double percent = answer_restored_percent(query);
    if (percent >= 0)
        buffer_append_format(out, " (restoring, %.0f%%)", percent);
}

void phrase_owner(Buffer *out, json_object *partition)
{
    const char *owner = answer_text(partition, "owner");
    if (owner[0] != '\0')
        buffer_append_format(out, "read by %s on %s", owner, answer_text(partition, "ownerHost"));
}

void phrase_query_error(Buffer *out, json_object *error)
{
    const char *text = error != NULL ? json_object_get_string(error) : "";
    if (text[0] != '\0')
        buffer_append_format(out, "Error: %.*s", (int)strcspn(text, "\n"), text);
}

void phrase_query_state_and_error(Buffer *out, json_object *query)
{
    phrase_query_state(out, query);
    const char *error = answer_text(query, "error");
    if (error[0] != '\0')
        buffer_append_format(out, ": %.*s", (int)strcspn(error, "\n"), error);
}

void phrase_settings(Buffer *out, json_object *settings)
{
    if (json_object_is_type(settings, json_type_object) && json_object_object_length(settings) > 0)
        json_document_print(out, settings);
}

void phrase_replicas(Buffer *out, json_object *counts)
{
    size_t count = answer_count(counts);
    bool uniform = count > 0;
    for (size_t i = 1; i < count && uniform; i++)
        uniform = json_object_equal(json_object_array_get_idx(counts, 0),
                                    json_object_array_get_idx(counts, i));
    phrase_value(out, uniform ? json_object_array_get_idx(counts, 0) : counts);
}

void phrase_type(Buffer *out, json_object *schema)
{
    const char *kind = answer_text(schema, "type");
    json_object *parameters = answer_member(schema, "parameters");
    json_object *member = answer_member(schema, "memberSchema");
    json_object *fields = answer_member(schema, "fields");
    buffer_append_text(out, kind);
    if (parameters != NULL)
        buffer_append_format(out, "(%s, %s)", answer_text(parameters, "precision"),
                             answer_text(parameters, "scale"));
    if (member == NULL && fields == NULL)
        return;
    /* The protocol does not tell a map's key type. */
    buffer_append_text(out, strcmp(kind, "MAP") == 0 ? "<..., " : "<");
    if (member != NULL)
        phrase_type(out, member);
    for (size_t i = 0; i < answer_count(fields); i++) {
        json_object *field = json_object_array_get_idx(fields, i);
        buffer_append_text(out, i > 0 ? ", " : "");
        ast_print_name(out, answer_text(field, "name"));
        buffer_append_text(out, " ");
        phrase_type(out, answer_member(field, "schema"));
    }
    buffer_append_text(out, ">");
}

void phrase_arguments(Buffer *out, json_object *arguments)
{
    buffer_append_text(out, "(");
    for (size_t i = 0; i < answer_count(arguments); i++) {
        json_object *argument = json_object_array_get_idx(arguments, i);
        const char *name = answer_text(argument, "name");
        buffer_append_format(out, "%s%s%s%s%s", i > 0 ? ", " : "", name, name[0] != '\0' ? " " : "",
                             answer_text(argument, "type"),
                             json_object_get_boolean(answer_member(argument, "isVariadic")) ? "..."
                                                                                            : "");
    }
    buffer_append_text(out, ")");
}
