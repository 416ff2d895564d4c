#include "parser/variables.h"

#include "base/suggest.h"
#include "base/utf8.h"
#include "parser/lexer.h"

enum {
    /* A variable may be defined as twice another, so a short script could fill the memory. */
    MOST_ADDED_BYTES = 1024 * 1024
};

typedef struct Substitution {
    const Settings *variables;
    Buffer out;
    size_t added_bytes;
} Substitution;

/* The name in the ${name} that `text` starts with. Absent if it starts with none. */
static Bytes referenced_name(Bytes text)
{
    if (text.length < 3 || memcmp(text.data, "${", 2) != 0)
        return BYTES_ABSENT;
    Bytes name = {text.data + 2, 0};
    for (; name.length + 2 < text.length; name.length++) {
        if (name.data[name.length] == '}')
            return name;
        if (strchr("$'\"`; \n", name.data[name.length]) != NULL)
            break;
    }
    return BYTES_ABSENT;
}

static size_t reference_length(Bytes name)
{
    return name.length + strlen("${}");
}

/* `quote` is doubled wherever the value has it; NUL for none. */
static Status append_value(Substitution *substitution, const char *value, char quote, Span span,
                           Error *err)
{
    substitution->added_bytes += strlen(value);
    if (substitution->added_bytes > MOST_ADDED_BYTES)
        return error_at(err, span, "the variables of this statement come to more than 1 MiB");
    for (; *value != '\0'; value++) {
        if (*value == quote)
            buffer_append_byte(&substitution->out, (uint8_t)quote);
        buffer_append_byte(&substitution->out, (uint8_t)*value);
    }
    return STATUS_OK;
}

static Status substitute_in_quotes(Substitution *substitution, Token token, Error *err)
{
    for (Bytes rest = token_bytes(token); rest.length > 0;) {
        Bytes name = referenced_name(rest);
        const char *value =
            name.data != NULL ? settings_find_variable(substitution->variables, name) : NULL;
        if (value != NULL) {
            TRY(append_value(substitution, value, token.start[0], token.span, err));
            rest = bytes_after(rest, reference_length(name));
            continue;
        }
        bool is_escape = rest.data[0] == '$' && referenced_name(bytes_after(rest, 1)).data != NULL;
        buffer_append_byte(&substitution->out, (uint8_t)rest.data[0]);
        rest = bytes_after(rest, is_escape ? 2 : 1);
    }
    return STATUS_OK;
}

/* One token that is no operator, or a negative number. */
static bool is_name_or_literal(Bytes value)
{
    bool is_negative = value.length > 0 && value.data[0] == '-';
    Bytes rest = is_negative ? bytes_after(value, 1) : value;
    Lexer lexer = lexer_of(sql_piece_of(rest));
    Token token = lexer_next(&lexer);
    int kind = token.kind;
    if (token.span.length != rest.length)
        return false;
    if (kind == TOKEN_INTEGER || kind == TOKEN_DECIMAL || kind == TOKEN_DOUBLE)
        return true;
    return !is_negative && (kind == TOKEN_WORD || kind == TOKEN_QUOTED || kind == TOKEN_STRING ||
                            token_keyword(kind) != NULL);
}

static Status refuse_unknown(const Settings *variables, Bytes name, Span span, Error *err)
{
    error_fill(err, ERROR_STATEMENT, span, "the variable %s is not defined",
               utf8_excerpt(name).text);
    error_fill_hint(err, "Give it a value first, as in DEFINE name = 'value';");
    char *typed = memory_format("%.*s", (int)name.length, name.data);
    Suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < settings_variable_count(variables); i++)
        suggestion_offer(&suggestion, settings_variable_name(variables, i));
    Status status = suggestion_hint(&suggestion, err);
    free(typed);
    return status;
}

static Status substitute_bare(Substitution *substitution, Bytes name, Span span, Error *err)
{
    const char *value = settings_find_variable(substitution->variables, name);
    if (value == NULL)
        return refuse_unknown(substitution->variables, name, span, err);
    if (!is_name_or_literal(bytes_of(value))) {
        error_fill(err, ERROR_STATEMENT, span, "the variable %s is not one name or literal, but %s",
                   utf8_excerpt(name).text, utf8_excerpt(bytes_of(value)).text);
        return error_hint(err, "To use it as a string, put the reference in single quotes.");
    }
    Buffer *out = &substitution->out;
    if (value[0] == '-' && out->length > 0 && out->data[out->length - 1] == '-')
        buffer_append_byte(out, ' '); /* The two would start a comment. */
    return append_value(substitution, value, '\0', span, err);
}

static Status substitute_all(Substitution *substitution, SqlPiece piece, Error *err)
{
    Lexer lexer = lexer_of(piece);
    while (lexer.rest.text.length > 0) {
        const char *gap = lexer.rest.text.data;
        Token token = lexer_next(&lexer);
        buffer_append(&substitution->out, gap, (size_t)(token.start - gap));
        Bytes name = referenced_name(bytes_after(piece.text, token.span.offset));
        if (name.data != NULL) {
            TRY(substitute_bare(substitution, name, token.span, err));
            lexer_skip(&lexer, reference_length(name) - token.span.length);
        } else if (token.kind == TOKEN_STRING || token.kind == TOKEN_QUOTED) {
            TRY(substitute_in_quotes(substitution, token, err));
        } else {
            buffer_append_bytes(&substitution->out, token_bytes(token));
        }
    }
    return STATUS_OK;
}

Status variables_substitute(const Settings *variables, SqlPiece *piece, Arena *arena, Error *err)
{
    if (piece->text.length == 0 || memmem(piece->text.data, piece->text.length, "${", 2) == NULL)
        return STATUS_OK;
    Substitution substitution = {.variables = variables};
    Status status = substitute_all(&substitution, *piece, err);
    if (status == STATUS_OK)
        piece->text = arena_copy_bytes(arena, buffer_bytes(&substitution.out));
    buffer_free(&substitution.out);
    return status == STATUS_OK ? lexer_check_text(*piece, err) : status;
}
