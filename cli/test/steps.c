#include "cli/test/steps.h"

#include <ctype.h>
#include <strings.h>

#include "base/clock.h"
#include "base/suggest.h"

#define DIRECTIVE_MARK "--@"
#define LONGEST_ADVANCE_MS (36500 * DAY_MS)

static const struct {
    const char *name;
    StepKind kind;
    bool takes_argument;
} directives[] = {
    {"test", STEP_TEST, true},
    {"expected.error", STEP_EXPECT_ERROR, true},
    {"expected.message", STEP_EXPECT_MESSAGE, true},
    {"restart", STEP_RESTART, false},
    {"advance", STEP_ADVANCE, true},
};

static bool starts_with(Bytes text, const char *start)
{
    return text.length >= strlen(start) && strncasecmp(text.data, start, strlen(start)) == 0;
}

static size_t line_length(Bytes text)
{
    size_t length = 0;
    while (length < text.length && text.data[length] != '\n' && text.data[length] != '\r')
        length++;
    return length;
}

static size_t quoted_length(Bytes text)
{
    for (size_t i = 1; i < text.length; i++) {
        if (text.data[i] == text.data[0] ||
            starts_with(bytes_after(text, i), "\n" DIRECTIVE_MARK "test"))
            return i + 1;
    }
    return text.length;
}

/* How much to pass over at the start of `text`: a comment, something quoted, or one byte. */
static size_t token_length(Bytes text)
{
    if (starts_with(text, "--"))
        return line_length(text);
    if (starts_with(text, "/*")) {
        const char *end = memmem(text.data + 2, text.length - 2, "*/", 2);
        return end != NULL ? (size_t)(end - text.data) + 2 : 2;
    }
    bool quoted = text.data[0] == '\'' || text.data[0] == '"' || text.data[0] == '`';
    return quoted ? quoted_length(text) : 1;
}

static size_t length_before_directive(Bytes text)
{
    size_t length = 0;
    while (length < text.length && !starts_with(bytes_after(text, length), DIRECTIVE_MARK))
        length += token_length(bytes_after(text, length));
    return length;
}

static SqlPiece take(SqlPiece *rest, size_t length)
{
    SqlPiece taken = {{rest->text.data, length}, rest->line, rest->column};
    for (size_t i = 0; i < length; i++) {
        bool continues_character = ((uint8_t)taken.text.data[i] & 0xC0) == 0x80;
        rest->column += !continues_character;
        if (taken.text.data[i] == '\n') {
            rest->line++;
            rest->column = 1;
        }
    }
    rest->text = bytes_after(rest->text, length);
    return taken;
}

static Bytes trim(Bytes text)
{
    while (text.length > 0 && isspace((unsigned char)text.data[0]))
        text = bytes_after(text, 1);
    while (text.length > 0 && isspace((unsigned char)text.data[text.length - 1]))
        text.length--;
    return text;
}

static Step read_directive(SqlPiece line, Arena *arena)
{
    Bytes body = trim(bytes_after(line.text, strlen(DIRECTIVE_MARK)));
    Bytes name = {body.data, 0};
    while (name.length < body.length && body.data[name.length] != ':' &&
           !isspace((unsigned char)body.data[name.length]))
        name.length++;
    Bytes argument = trim(bytes_after(body, name.length));
    if (starts_with(argument, ":"))
        argument = trim(bytes_after(argument, 1));

    Step step = {STEP_UNSUPPORTED, line, arena_copy_bytes(arena, name).data,
                 arena_copy_bytes(arena, argument).data};
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (strcasecmp(step.name, directives[i].name) == 0 &&
            (directives[i].takes_argument || argument.length == 0))
            step.kind = directives[i].kind;
    }
    return step;
}

StepList steps_of_script(Bytes script, Arena *arena)
{
    StepList steps = {0};
    SqlPiece rest = sql_piece_of(script);
    while (rest.text.length > 0) {
        SqlPiece sql = take(&rest, length_before_directive(rest.text));
        for (SqlSplit split = SQL_SPLIT_STATEMENT; split == SQL_SPLIT_STATEMENT;) {
            Step step = {.kind = STEP_STATEMENT};
            split = sql_split(&sql, &step.piece);
            if (split != SQL_SPLIT_END)
                VECTOR_PUSH_IN(arena, &steps, step);
        }
        if (rest.text.length > 0) {
            Step step = read_directive(take(&rest, line_length(rest.text)), arena);
            VECTOR_PUSH_IN(arena, &steps, step);
        }
    }
    return steps;
}

Status step_refuse(const Step *step, Error *err)
{
    Suggestion suggestion = {.typed = step->name};
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (strcasecmp(step->name, directives[i].name) == 0)
            return error_at(err, step_span(step), "nothing may follow %s%s on its line",
                            DIRECTIVE_MARK, step->name);
        suggestion_offer(&suggestion, directives[i].name);
    }
    error_fill(err, ERROR_STATEMENT, step_span(step), "weir does not support the directive %s%s",
               DIRECTIVE_MARK, step->name);
    if (suggestion.best != NULL)
        return error_hint(err, "Did you mean %s%s?", DIRECTIVE_MARK, suggestion.best);
    return error_hint(err, "`weir test --help` lists the directives.");
}

/* It is written as in SQL, so the parser reads it. */
Status step_duration(const Step *step, int64_t *duration_ms, Error *err)
{
    Arena arena = {0};
    const AstStatement *flush;
    Bytes sql = bytes_of(arena_format(&arena, "FLUSH TIMEOUT %s\n;", step->argument));
    *duration_ms = parse_statement(sql, &arena, &flush, err) == STATUS_OK ? flush->timeout.ms : -1;
    arena_free(&arena);
    if (*duration_ms >= 0 && *duration_ms <= LONGEST_ADVANCE_MS)
        return STATUS_OK;
    return error_at(err, step_span(step),
                    "%s%s takes a duration of up to 36500 DAYS, such as 10 SECONDS", DIRECTIVE_MARK,
                    step->name);
}
