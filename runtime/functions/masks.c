/* Hiding text while keeping its shape. */
#include <unicode/uchar.h>

#include "runtime/functions/text.h"

typedef enum CharacterClass {
    CLASS_UPPER,
    CLASS_LOWER,
    CLASS_DIGIT,
    CLASS_OTHER,
    CLASS_COUNT,
} CharacterClass;

/* As a mask, it leaves its class as it is. */
#define UNMASKED UINT32_MAX

static CharacterClass class_of(uint32_t code_point)
{
    switch (u_charType((UChar32)code_point)) {
    case U_UPPERCASE_LETTER:
        return CLASS_UPPER;
    case U_LOWERCASE_LETTER:
        return CLASS_LOWER;
    case U_DECIMAL_DIGIT_NUMBER:
        return CLASS_DIGIT;
    default:
        return CLASS_OTHER;
    }
}

/* Masks the characters from `first` up to `end`. The masks, if given, are the last arguments. */
static Value mask_range(const BoundCall *call, const Value *arguments, int64_t first, int64_t end,
                        EvalContext *context)
{
    uint32_t masks[CLASS_COUNT] = {'X', 'x', 'n', '-'};
    for (size_t i = 0; call->argument_count > CLASS_COUNT && i < CLASS_COUNT; i++) {
        Value given = arguments[call->argument_count - CLASS_COUNT + i];
        Bytes text = value_bytes(given);
        if (given.present && text.length == 0)
            return eval_fail(context, "a mask of %s is empty", call->function->name);
        masks[i] = given.present ? text_take_character(&text) : UNMASKED;
    }

    Buffer *out = text_begin();
    Bytes rest = value_bytes(arguments[0]);
    for (int64_t position = 0; rest.length > 0; position++) {
        uint32_t code_point = text_take_character(&rest);
        uint32_t mask =
            position >= first && position < end ? masks[class_of(code_point)] : UNMASKED;
        text_append_character(out, mask != UNMASKED ? mask : code_point);
    }
    return text_finish(out, context);
}

static Value mask_all(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return arguments[0].present ? mask_range(call, arguments, 0, INT64_MAX, context) : VALUE_NULL;
}

/* The count is of the characters at one end, which are either the only ones masked or the only ones
 * kept. */
static Value mask_by_count(const BoundCall *call, const Value *arguments, bool counts_from_left,
                           bool keeps, EvalContext *context)
{
    if (!arguments[0].present || !arguments[1].present)
        return VALUE_NULL;
    int64_t boundary = arguments[1].integer;
    if (boundary < 0)
        return eval_fail(context, "the count of %s is negative", call->function->name);
    if (!counts_from_left)
        boundary = (int64_t)utf8_count(value_bytes(arguments[0])) - boundary;
    if (counts_from_left == keeps)
        return mask_range(call, arguments, boundary, INT64_MAX, context);
    return mask_range(call, arguments, 0, boundary, context);
}

static Value mask_left(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return mask_by_count(call, arguments, true, false, context);
}

static Value mask_right(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return mask_by_count(call, arguments, false, false, context);
}

static Value keep_left(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return mask_by_count(call, arguments, true, true, context);
}

static Value keep_right(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return mask_by_count(call, arguments, false, true, context);
}

#define MASKS {"upper", "STRING"}, {"lower", "STRING"}, {"digit", "STRING"}, {"other", "STRING"},

#define BY_COUNT(function)                                                                 \
    FUNCTION_OVERLOADS({{{"text", "STRING"}, {"count", "INTEGER"}}, "STRING", (function)}, \
                       {{{"text", "STRING"}, {"count", "INTEGER"}, MASKS}, "STRING", (function)})

const FunctionDef mask_functions[] = {
    {
        .name = "MASK",
        .category = "STRING",
        .description = "Replaces capitals by X, small letters by x, digits by n and all else by -, "
                       "or by the characters given. A NULL mask leaves its class as it is.",
        .example = {"MASK('Weir #42')", "Xxxx--nn"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS({{{"text", "STRING"}}, "STRING", mask_all},
                                        {{{"text", "STRING"}, MASKS}, "STRING", mask_all}),
    },
    {
        .name = "MASK_LEFT",
        .category = "STRING",
        .description = "As MASK, for the first characters only.",
        .example = {"MASK_LEFT('Weir42', 2)", "Xxir42"},
        .sees_nulls = true,
        .overloads = BY_COUNT(mask_left),
    },
    {
        .name = "MASK_RIGHT",
        .category = "STRING",
        .description = "As MASK, for the last characters only.",
        .example = {"MASK_RIGHT('Weir42', 3)", "Weixnn"},
        .sees_nulls = true,
        .overloads = BY_COUNT(mask_right),
    },
    {
        .name = "MASK_KEEP_LEFT",
        .category = "STRING",
        .description = "As MASK, for all but the first characters.",
        .example = {"MASK_KEEP_LEFT('Weir42', 2)", "Wexxnn"},
        .sees_nulls = true,
        .overloads = BY_COUNT(keep_left),
    },
    {
        .name = "MASK_KEEP_RIGHT",
        .category = "STRING",
        .description = "As MASK, for all but the last characters.",
        .example = {"MASK_KEEP_RIGHT('Weir42', 3)", "Xxxr42"},
        .sees_nulls = true,
        .overloads = BY_COUNT(keep_right),
    },
    {.name = NULL},
};
