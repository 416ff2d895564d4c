#include "planner/typing/patterns.h"

#include "base/check.h"
#include "planner/typing/internal.h"

/* The next name in a pattern. The punctuation between names adds nothing, as each name has a fixed
 * number of parameters. */
static Bytes take_word(const char **pattern)
{
    *pattern += strspn(*pattern, "<>, ");
    Bytes word = {*pattern, strcspn(*pattern, "<>, ")};
    *pattern += word.length;
    return word;
}

static bool is_any(Bytes word)
{
    return bytes_equal(word, bytes_of("ANY"));
}

static TypeKind kind_named(Bytes word)
{
    if (bytes_equal(word, bytes_of(FUNCTION_TIME_UNIT)))
        return TYPE_BIGINT;
    for (TypeKind kind = TYPE_BOOLEAN; kind < TYPE_STRUCT; kind++) {
        if (bytes_equal(word, bytes_of(type_kind_name(kind))))
            return kind;
    }
    UNREACHABLE();
}

static bool bind_variable(Arena *arena, const Type **variable, const Type *type)
{
    *variable = *variable != NULL ? typing_common_type(arena, *variable, type) : type;
    return *variable != NULL;
}

static bool accept_number(PatternMatch *match, TypeKind kind, const Type *type)
{
    int steps = typing_number_rank(&(Type){.kind = kind}) - typing_number_rank(type);
    if (steps < 0)
        return false;
    match->cost += steps;
    if (kind != TYPE_DECIMAL)
        return true;
    Type decimal = typing_as_decimal(type);
    return bind_variable(match->arena, &match->decimal, type_copy(match->arena, &decimal));
}

static bool accept(PatternMatch *match, const char **pattern, const Type *type)
{
    Bytes word = take_word(pattern);
    if (is_any(word))
        return true;
    if (word.length == 1)
        return bind_variable(match->arena, &match->letters[word.data[0] - 'A'], type);

    TypeKind kind = kind_named(word);
    if (is_number(&(Type){.kind = kind}) && is_number(type))
        return accept_number(match, kind, type);
    return type->kind == kind && (type->key == NULL || accept(match, pattern, type->key)) &&
           (type->element == NULL || accept(match, pattern, type->element));
}

bool pattern_accepts(PatternMatch *match, const char *pattern, const Type *type)
{
    return type->kind == TYPE_NULL || accept(match, &pattern, type);
}

static const Type *instantiate(const PatternMatch *match, const char **pattern, const Type *given)
{
    Bytes word = take_word(pattern);
    if (is_any(word))
        return given;
    if (word.length == 1)
        return match->letters[word.data[0] - 'A'];

    TypeKind kind = kind_named(word);
    if (kind == TYPE_DECIMAL)
        return match->decimal;
    if (kind != TYPE_ARRAY && kind != TYPE_MAP)
        return type_simple(kind);

    const Type *key = NULL;
    if (kind == TYPE_MAP) {
        key = instantiate(match, pattern, given != NULL ? given->key : NULL);
        if (key == NULL)
            return NULL;
    }
    const Type *element = instantiate(match, pattern, given != NULL ? given->element : NULL);
    if (element == NULL)
        return NULL;
    return key != NULL ? type_map(match->arena, key, element) : type_array(match->arena, element);
}

const Type *pattern_type(const PatternMatch *match, const char *pattern, const Type *given)
{
    return instantiate(match, &pattern, given);
}

/* In "(K, V) => U", each parameter and what follows it is as long as "K, ". */
#define LAMBDA_PARAMETER_LENGTH 3

size_t pattern_lambda_arity(const char *pattern)
{
    return pattern[0] == '(' ? (strcspn(pattern, ")") + 1) / LAMBDA_PARAMETER_LENGTH : 0;
}

const Type *pattern_lambda_parameter(const PatternMatch *match, const char *pattern, size_t index)
{
    return match->letters[pattern[1 + index * LAMBDA_PARAMETER_LENGTH] - 'A'];
}

const char *pattern_lambda_result(const char *pattern)
{
    return strstr(pattern, "=> ") + strlen("=> ");
}
