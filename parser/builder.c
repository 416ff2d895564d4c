#include "parser/builder.h"

#include <errno.h>
#include <math.h>
#include <strings.h>

#include "base/suggest.h"
#include "parser/units.h"

typedef struct TypeSpelling {
    const char *name;
    TypeKind kind;
} TypeSpelling;

static const TypeSpelling type_spellings[] = {
    {"BOOLEAN", TYPE_BOOLEAN}, {"INT", TYPE_INT},        {"INTEGER", TYPE_INT},
    {"BIGINT", TYPE_BIGINT},   {"DOUBLE", TYPE_DOUBLE},  {"DECIMAL", TYPE_DECIMAL},
    {"STRING", TYPE_STRING},   {"VARCHAR", TYPE_STRING}, {"BYTES", TYPE_BYTES},
    {"DATE", TYPE_DATE},       {"TIME", TYPE_TIME},      {"TIMESTAMP", TYPE_TIMESTAMP},
};

/* Records the first failure only. `hint` may be NULL. */
static void fail(Builder *builder, Span span, const char *message, const char *hint)
{
    if (builder->status != STATUS_OK)
        return;
    builder->status = error_at(builder->err, span, "%s", message);
    if (hint != NULL)
        error_fill_hint(builder->err, "%s", hint);
}

static const char *hint_from(Builder *builder, const Suggestion *suggestion, const char *otherwise)
{
    if (suggestion->best == NULL)
        return otherwise;
    return arena_format(builder->arena, "Did you mean %s?", suggestion->best);
}

void build_too_deep(Builder *builder, Span span)
{
    fail(builder, span,
         arena_format(builder->arena, "the statement is nested more than %d levels deep",
                      AST_MAX_DEPTH),
         "Each operator in a chain such as a + b + c adds a level. Group it with parentheses.");
}

/* Makes *depth deep enough to hold a child. */
static void deepen(Builder *builder, int *depth, int child_depth)
{
    if (child_depth >= *depth)
        *depth = child_depth + 1;
    if (*depth > AST_MAX_DEPTH)
        build_too_deep(builder, builder->last_read);
}

Span build_span(const Builder *builder, Span first)
{
    first.length = builder->last_read.offset + builder->last_read.length - first.offset;
    return first;
}

/* Names, strings and numbers */

static const char *token_text(Builder *builder, Token token)
{
    return arena_copy_bytes(builder->arena, token_bytes(token)).data;
}

const char *build_string(Builder *builder, Token token)
{
    char *text = arena_allocate(builder->arena, token.span.length);
    size_t length = 0;
    for (size_t i = 1; i + 1 < token.span.length; i++) {
        text[length++] = token.start[i];
        if (token.start[i] == token.start[0])
            i++;
    }
    text[length] = '\0';
    return text;
}

static const char *upper_case(Builder *builder, Token word)
{
    char *text = arena_allocate(builder->arena, (size_t)word.span.length + 1);
    for (size_t i = 0; i < word.span.length; i++) {
        char c = word.start[i];
        text[i] = (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
    }
    text[word.span.length] = '\0';
    return text;
}

AstName build_name(Builder *builder, Token token)
{
    bool quoted = token.kind == TOKEN_QUOTED || token.kind == TOKEN_STRING;
    AstName name = {quoted ? build_string(builder, token) : upper_case(builder, token), token.span};
    if (name.text[0] == '\0')
        fail(builder, token.span, "a name cannot be empty", NULL);
    return name;
}

AstName build_name_as_written(Builder *builder, Token word)
{
    return (AstName){token_text(builder, word), word.span};
}

static int64_t read_integer(Builder *builder, const char *text, Span span, const char *hint)
{
    errno = 0;
    int64_t integer = strtoll(text, NULL, 10);
    if (errno == ERANGE)
        fail(builder, span,
             arena_format(builder->arena, "the number %s is out of range for BIGINT", text), hint);
    return integer;
}

int64_t build_count(Builder *builder, Token integer)
{
    return read_integer(builder, token_text(builder, integer), integer.span, NULL);
}

int64_t build_interval(Builder *builder, Token integer)
{
    int64_t interval = build_count(builder, integer);
    if (interval < 1)
        fail(builder, integer.span, "the interval must be at least 1", NULL);
    return interval;
}

int32_t build_schema_id(Builder *builder, Token integer)
{
    int64_t id = build_count(builder, integer);
    if (id < 1 || id > INT32_MAX)
        fail(builder, integer.span, "a schema's id is from 1 to 2147483647", NULL);
    return (int32_t)id;
}

AstExpr *build_number(Builder *builder, const Token *minus, Token number)
{
    AstExpr *node = build_leaf(builder, AST_DECIMAL, minus != NULL ? minus->span : number.span);
    const char *text = token_text(builder, number);
    if (minus != NULL)
        text = arena_format(builder->arena, "-%s", text);
    if (number.kind == TOKEN_INTEGER) {
        node->kind = AST_INTEGER;
        node->integer =
            read_integer(builder, text, node->span, "Add a decimal point to make it a DECIMAL.");
        return node;
    }
    node->text = text;
    if (number.kind == TOKEN_DOUBLE) {
        node->kind = AST_DOUBLE;
        node->real = strtod(text, NULL);
        if (isinf(node->real))
            fail(builder, node->span,
                 arena_format(builder->arena, "the number %s is out of range for DOUBLE", text),
                 NULL);
    }
    return node;
}

/* Durations */

static int64_t unit_ms(Builder *builder, Token unit)
{
    Suggestion suggestion = {.typed = upper_case(builder, unit)};
    for (size_t i = 0; i < COUNT_OF(time_units); i++) {
        if (strcmp(suggestion.typed, time_units[i].singular) == 0 ||
            strcmp(suggestion.typed, time_units[i].plural) == 0)
            return time_units[i].ms;
        suggestion_offer(&suggestion, time_units[i].plural);
    }
    fail(builder, unit.span, arena_format(builder->arena, "unknown time unit %s", suggestion.typed),
         hint_from(builder, &suggestion, "Use MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS."));
    return 1;
}

AstDuration build_duration(Builder *builder, Token integer, Token unit)
{
    AstDuration duration = {.present = true, .span = build_span(builder, integer.span)};
    int64_t count = build_count(builder, integer);
    if (__builtin_mul_overflow(count, unit_ms(builder, unit), &duration.ms))
        fail(builder, duration.span, "the duration is too long to count in milliseconds", NULL);
    return duration;
}

void build_window_option(Builder *builder, AstDuration *option, Token keyword, const char *name,
                         AstDuration value)
{
    if (option->present)
        fail(builder, keyword.span,
             arena_format(builder->arena, "the window has more than one %s", name), NULL);
    *option = value;
}

/* Types */

static TypeKind type_kind_of(Builder *builder, Token word)
{
    Suggestion suggestion = {.typed = build_name(builder, word).text};
    for (size_t i = 0; i < builder->definitions.type_count; i++)
        suggestion_offer(&suggestion, builder->definitions.types[i].name);
    for (size_t i = 0; i < COUNT_OF(type_spellings); i++) {
        if (strcmp(suggestion.typed, type_spellings[i].name) == 0)
            return type_spellings[i].kind;
        suggestion_offer(&suggestion, type_spellings[i].name);
    }
    suggestion_offer(&suggestion, "ARRAY");
    suggestion_offer(&suggestion, "MAP");
    suggestion_offer(&suggestion, "STRUCT");
    fail(builder, word.span, arena_format(builder->arena, "unknown type %s", suggestion.typed),
         hint_from(builder, &suggestion,
                   "The types are BOOLEAN, INT, BIGINT, DOUBLE, DECIMAL, STRING, BYTES, DATE, "
                   "TIME, TIMESTAMP, ARRAY, MAP and STRUCT. CREATE TYPE names others."));
    return TYPE_STRING;
}

static AstType *new_type(Builder *builder, Token first, AstType parts)
{
    AstType *type = ARENA_NEW(builder->arena, AstType);
    *type = parts;
    type->span = build_span(builder, first.span);
    type->depth = 1;
    return type;
}

static void refuse_decimal(Builder *builder, const AstType *type)
{
    fail(builder, type->span, "DECIMAL needs a precision and a scale",
         "For example, DECIMAL(10, 2) has 10 digits, 2 of them after the point.");
}

/* Every part of it has the position of the name that stood for it. */
static AstType *write_out(Builder *builder, Token name, const Type *type)
{
    AstType parts = {.kind = type->kind, .precision = type->precision, .scale = type->scale};
    builder->written_out_bytes += strlen(type_kind_name(type->kind));
    if (builder->written_out_bytes > PARSER_MAX_STATEMENT_BYTES) {
        fail(builder, name.span,
             arena_format(builder->arena,
                          "with its custom types written out, the statement is longer than %d MiB",
                          PARSER_MAX_STATEMENT_BYTES >> 20),
             NULL);
        return new_type(builder, name, (AstType){.kind = TYPE_STRING});
    }
    if (type->key != NULL)
        parts.key = write_out(builder, name, type->key);
    if (type->element != NULL)
        parts.element = write_out(builder, name, type->element);
    for (size_t i = 0; i < type->field_count && builder->status == STATUS_OK; i++) {
        builder->written_out_bytes += strlen(type->fields[i].name);
        AstTypeField field = {{arena_copy_text(builder->arena, type->fields[i].name), name.span},
                              write_out(builder, name, type->fields[i].type)};
        BUILD_PUSH(builder, parts.fields, field);
    }
    return build_compound_type(builder, name, parts);
}

AstType *build_simple_type(Builder *builder, Token word)
{
    const char *name = build_name(builder, word).text;
    for (size_t i = 0; i < builder->definitions.type_count; i++) {
        if (strcasecmp(name, builder->definitions.types[i].name) == 0)
            return write_out(builder, word, builder->definitions.types[i].type);
    }
    AstType *type = new_type(builder, word, (AstType){.kind = type_kind_of(builder, word)});
    if (type->kind == TYPE_DECIMAL)
        refuse_decimal(builder, type);
    return type;
}

void build_create_type(Builder *builder, const AstType *type)
{
    AstName name = builder->statement->name;
    bool is_built_in = strcasecmp(name.text, "ARRAY") == 0 || strcasecmp(name.text, "MAP") == 0 ||
                       strcasecmp(name.text, "STRUCT") == 0;
    for (size_t i = 0; i < COUNT_OF(type_spellings); i++)
        is_built_in |= strcasecmp(name.text, type_spellings[i].name) == 0;
    if (is_built_in)
        fail(builder, name.span, arena_format(builder->arena, "%s is a built-in type", name.text),
             "Choose another name.");
    builder->statement->kind = AST_CREATE_TYPE;
    builder->statement->type = type;
}

static int digit_count(Builder *builder, Token integer)
{
    int64_t count = build_count(builder, integer);
    if (count <= INT32_MAX)
        return (int)count;
    fail(builder, integer.span, "a DECIMAL cannot have that many digits", NULL);
    return 0;
}

AstType *build_parameterised_type(Builder *builder, Token word, Token first, const Token *second)
{
    AstType *type = new_type(builder, word, (AstType){.kind = type_kind_of(builder, word)});
    /* Older ksqlDB releases describe a STRING as VARCHAR(STRING). */
    bool is_old_string = type->kind == TYPE_STRING && token_is_spelt(first, bytes_of("STRING"));
    if (type->kind == TYPE_DECIMAL && second != NULL) {
        type->precision = digit_count(builder, first);
        type->scale = digit_count(builder, *second);
    } else if (type->kind == TYPE_DECIMAL) {
        refuse_decimal(builder, type);
    } else if (!is_old_string) {
        fail(builder, first.span,
             arena_format(builder->arena, "the type %s takes no parameters",
                          upper_case(builder, word)),
             "Remove the part in parentheses.");
    }
    return type;
}

AstType *build_compound_type(Builder *builder, Token keyword, AstType parts)
{
    AstType *type = new_type(builder, keyword, parts);
    if (type->key != NULL)
        deepen(builder, &type->depth, type->key->depth);
    if (type->element != NULL)
        deepen(builder, &type->depth, type->element->depth);
    for (size_t i = 0; i < type->fields.count; i++)
        deepen(builder, &type->depth, type->fields.items[i].type->depth);
    return type;
}

/* Expressions */

AstExpr *build_leaf(Builder *builder, AstExprKind kind, Span first)
{
    AstExpr *node = ARENA_NEW(builder->arena, AstExpr);
    node->kind = kind;
    node->span = build_span(builder, first);
    node->depth = 1;
    return node;
}

void build_operand(Builder *builder, AstExpr *node, const AstExpr *operand)
{
    BUILD_PUSH(builder, node->operands, operand);
    node->span = build_span(builder, node->span);
    deepen(builder, &node->depth, operand->depth);
}

void build_operands(Builder *builder, AstExpr *node, AstExprList operands)
{
    for (size_t i = 0; i < operands.count; i++)
        build_operand(builder, node, operands.items[i]);
}

AstExpr *build_unary(Builder *builder, AstExprKind kind, Span first, const AstExpr *operand)
{
    AstExpr *node = build_leaf(builder, kind, first);
    build_operand(builder, node, operand);
    return node;
}

AstExpr *build_binary(Builder *builder, AstExprKind kind, const AstExpr *left, const AstExpr *right)
{
    AstExpr *node = build_unary(builder, kind, left->span, left);
    build_operand(builder, node, right);
    return node;
}

AstExpr *build_logic(Builder *builder, AstExprKind kind, AstExpr *left, const AstExpr *right)
{
    if (left->kind != kind || left->depth < AST_MAX_CHAIN_DEPTH)
        return build_binary(builder, kind, left, right);
    build_operand(builder, left, right);
    return left;
}

AstExpr *build_node(Builder *builder, AstExprKind kind, Span first, AstExprList operands)
{
    AstExpr *node = build_leaf(builder, kind, first);
    build_operands(builder, node, operands);
    return node;
}

AstExpr *build_cast(Builder *builder, Token keyword, const AstExpr *operand, const AstType *type)
{
    AstExpr *node = build_unary(builder, AST_CAST, keyword.span, operand);
    node->type = type;
    deepen(builder, &node->depth, type->depth);
    return node;
}

AstName build_parameter(Builder *builder, const AstExpr *written)
{
    if (written->kind != AST_COLUMN || written->qualifier.text != NULL)
        fail(builder, written->span, "the parameter of a lambda must be a plain name",
             "For example, x => x + 1.");
    return written->name;
}

AstExpr *build_lambda(Builder *builder, Span first, const AstName *parameters, size_t count,
                      const AstExpr *body)
{
    AstExpr *node = build_unary(builder, AST_LAMBDA, first, body);
    for (size_t i = 0; i < count; i++)
        BUILD_PUSH(builder, node->field_names, parameters[i]);
    return node;
}

/* Queries */

AstSelectItem *build_item(Builder *builder, AstItemKind kind, Span first, const AstExpr *expr)
{
    AstSelectItem *item = ARENA_NEW(builder->arena, AstSelectItem);
    *item = (AstSelectItem){.kind = kind, .span = build_span(builder, first), .expr = expr};
    return item;
}

void build_nest(Builder *builder)
{
    if (++builder->nesting > AST_MAX_NESTING)
        fail(builder, builder->last_read,
             arena_format(builder->arena, "subqueries are nested more than %d levels deep",
                          AST_MAX_NESTING),
             "Give an inner query a name with CREATE ... AS SELECT.");
}

AstRelation *build_relation(Builder *builder, Span first, AstRelation parts)
{
    AstRelation *relation = ARENA_NEW(builder->arena, AstRelation);
    *relation = parts;
    relation->span = parts.select != NULL ? parts.select->span : build_span(builder, first);
    return relation;
}

AstSelect *build_reading_of(Builder *builder, const AstSelect *inner)
{
    AstSelect *select = ARENA_NEW(builder->arena, AstSelect);
    *select = (AstSelect){
        .span = inner->span,
        .from = {.kind = AST_RELATION_SUBQUERY, .span = inner->span, .select = inner},
    };
    VECTOR_PUSH_IN(builder->arena, &select->items,
                   (AstSelectItem){.kind = AST_ITEM_ALL_COLUMNS, .span = inner->span});
    return select;
}

AstJoin *build_join(Builder *builder, AstJoinKind kind, Token first)
{
    AstJoin *join = ARENA_NEW(builder->arena, AstJoin);
    *join = (AstJoin){.kind = kind, .span = first.span};
    return join;
}

AstWithin *build_within(Builder *builder, Token keyword, AstDuration before, AstDuration after,
                        AstDuration grace)
{
    AstWithin *within = ARENA_NEW(builder->arena, AstWithin);
    *within = (AstWithin){.present = true,
                          .span = build_span(builder, keyword.span),
                          .before = before,
                          .after = after,
                          .grace = grace};
    return within;
}

AstWindow *build_window(Builder *builder, AstWindowKind kind, AstDuration size)
{
    AstWindow *window = ARENA_NEW(builder->arena, AstWindow);
    *window = (AstWindow){.kind = kind, .size = size};
    return window;
}

/* Statements */

void build_extent(Builder *builder, Span first, Token semicolon)
{
    uint32_t lead = semicolon.span.offset - first.offset;
    Token whole = {.span = first, .start = semicolon.start - lead};
    whole.span.length = lead + semicolon.span.length;
    builder->statement->span = whole.span;
    builder->statement->text = token_text(builder, whole);
}

void build_explain(Builder *builder, Span first, Token semicolon)
{
    build_extent(builder, first, semicolon);
    AstStatement *explain = ARENA_NEW(builder->arena, AstStatement);
    explain->kind = AST_EXPLAIN_STATEMENT;
    explain->explained = builder->statement;
    builder->statement = explain;
}
