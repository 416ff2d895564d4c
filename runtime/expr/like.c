/* LIKE: % stands for any characters, line breaks included, and _ for exactly one. */
#include "runtime/expr/step.h"

/* A record may supply a long text and a long pattern, so the work has a bound. No pattern of up to
 * STEPS_PER_BYTE characters can reach it. */
enum {
    FREE_STEPS = 1 << 24,
    STEPS_PER_BYTE = 100,
};

static size_t character_length(Bytes text)
{
    size_t length = 1;
    while (length < text.length && ((uint8_t)text.data[length] & 0xC0) == 0x80)
        length++;
    return length;
}

static bool starts_with(Bytes text, Bytes start)
{
    return text.length >= start.length && bytes_equal((Bytes){text.data, start.length}, start);
}

typedef enum TokenKind {
    TOKEN_LITERAL,
    TOKEN_ONE,
    TOKEN_MANY,
} TokenKind;

/* An escape at the very end has nothing to escape, and stands for itself. */
static TokenKind take_token(Bytes *pattern, Bytes escape, Bytes *literal)
{
    bool escaped = escape.length > 0 && starts_with(*pattern, escape);
    if (escaped && pattern->length > escape.length)
        *pattern = bytes_after(*pattern, escape.length);
    *literal = (Bytes){pattern->data, character_length(*pattern)};
    *pattern = bytes_after(*pattern, literal->length);
    if (!escaped && literal->data[0] == '%')
        return TOKEN_MANY;
    return !escaped && literal->data[0] == '_' ? TOKEN_ONE : TOKEN_LITERAL;
}

/* After a mismatch only the latest % needs to take more, so the time is at most the product of the
 * two lengths. */
static Value match(Bytes text, Bytes pattern, Bytes escape, EvalContext *context)
{
    size_t steps_left = FREE_STEPS + STEPS_PER_BYTE * text.length;
    Bytes retry_pattern = BYTES_ABSENT;
    Bytes retry_text = BYTES_ABSENT;
    while (pattern.length > 0 || text.length > 0) {
        if (steps_left-- == 0)
            return eval_fail(context, "the LIKE pattern takes too long to match this text");
        if (pattern.length > 0) {
            Bytes literal;
            TokenKind token = take_token(&pattern, escape, &literal);
            if (token == TOKEN_MANY) {
                if (pattern.length == 0)
                    return value_boolean(true);
                retry_pattern = pattern;
                retry_text = text;
                continue;
            }
            if (token == TOKEN_ONE ? text.length > 0 : starts_with(text, literal)) {
                text = bytes_after(text, character_length(text));
                continue;
            }
        }
        if (retry_text.length == 0)
            return value_boolean(false);
        retry_text = bytes_after(retry_text, character_length(retry_text));
        text = retry_text;
        pattern = retry_pattern;
    }
    return value_boolean(true);
}

static Value run_like(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    Value text = step_operand(step, 0, row, context);
    Value pattern = step_operand(step, 1, row, context);
    if (!text.present || !pattern.present)
        return VALUE_NULL;
    return match(value_bytes(text), value_bytes(pattern), bytes_of(step->expr->escape), context);
}

static bool ends_with(Bytes text, Bytes end)
{
    return text.length >= end.length &&
           bytes_equal(bytes_after(text, text.length - end.length), end);
}

static bool contains(Bytes text, Bytes part)
{
    return text.length >= part.length &&
           memmem(text.data, text.length, part.data, part.length) != NULL;
}

/* Defines run_`test`, for a pattern that is the step's constant with at most a % at each end. */
#define DEFINE_PLAIN_STEP(test)                                                           \
    static Value run_##test(const Eval *eval, const Value *row, EvalContext *context)     \
    {                                                                                     \
        Value text = step_operand(step_of(eval), 0, row, context);                        \
        Bytes plain = value_bytes(step_of(eval)->constant);                               \
        return text.present ? value_boolean(test(value_bytes(text), plain)) : VALUE_NULL; \
    }

DEFINE_PLAIN_STEP(bytes_equal)
DEFINE_PLAIN_STEP(starts_with)
DEFINE_PLAIN_STEP(ends_with)
DEFINE_PLAIN_STEP(contains)

StepRun *step_choose_like(Step *step)
{
    const Step *pattern = step->operands[1];
    if (!pattern->is_constant || !pattern->constant.present || step->expr->escape[0] != '\0')
        return run_like;

    Bytes plain = value_bytes(pattern->constant);
    bool open_start = starts_with(plain, bytes_of("%"));
    if (open_start)
        plain = bytes_after(plain, 1);
    bool open_end = plain.length > 0 && plain.data[plain.length - 1] == '%';
    plain.length -= open_end;
    if (plain.length == 0 || contains(plain, bytes_of("%")) || contains(plain, bytes_of("_")))
        return run_like;

    step->constant = value_from_bytes(plain);
    if (open_start)
        return open_end ? run_contains : run_ends_with;
    return open_end ? run_starts_with : run_bytes_equal;
}
