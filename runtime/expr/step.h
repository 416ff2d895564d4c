/* step.h: one compiled node of an expression, shared by the files of the evaluator. Each
 * step_choose_ function is given a step whose operands are compiled, and returns the function that
 * runs it. */
#pragma once

#include "runtime/expr/eval.h"

typedef Value StepRun(const Eval *eval, const Value *row, EvalContext *context);

typedef struct Step {
    Eval eval;
    const Expr *expr;
    bool is_column;   /* It just reads `column`. */
    bool is_constant; /* It just gives `constant`. */
    /* A step that joins a column and a constant copies them here, and skips its operands. */
    size_t column;
    Value constant;
    unsigned orders;    /* Of a comparison. */
    const void *detail; /* Whatever else its step_choose_ function prepared. */
    size_t operand_count;
    const struct Step *operands[];
} Step;

static inline const Step *step_of(const Eval *eval)
{
    return (const Step *)eval;
}

static inline Value step_operand(const Step *step, size_t index, const Value *row,
                                 EvalContext *context)
{
    const Step *operand = step->operands[index];
    if (operand->is_column)
        return row[operand->column];
    return operand->is_constant ? operand->constant : eval_run(&operand->eval, row, context);
}

static inline const Type *step_operand_type(const Step *step, size_t index)
{
    return step->expr->operands[index]->type;
}

/* True, having copied both into the step, if these operands are a column and a present constant. */
static inline bool step_fuse(Step *step, size_t column_index, size_t constant_index)
{
    const Step *column = step->operands[column_index];
    const Step *constant = step->operands[constant_index];
    if (!column->is_column || !constant->is_constant || !constant->constant.present)
        return false;
    step->column = column->column;
    step->constant = constant->constant;
    return true;
}

enum {
    STEP_MOST_SCRATCH_BYTES = 512 * 1024 * 1024
};

/* For a step that can make its input larger. False, with a failure, once the row has had its share.
 */
static inline bool step_has_memory(EvalContext *context)
{
    if (context->scratch->held_bytes <= context->scratch_start_bytes + STEP_MOST_SCRATCH_BYTES)
        return true;
    eval_fail(context, "the expressions need more than %d MiB for one row",
              STEP_MOST_SCRATCH_BYTES >> 20);
    return false;
}

/* Java's narrowing to int. */
static inline int64_t wrap_to_int(int64_t number)
{
    return (int32_t)(uint32_t)(uint64_t)number;
}

StepRun *step_choose_arithmetic(Step *step);
StepRun *step_choose_condition(Step *step, Arena *arena);
StepRun *step_choose_like(Step *step);
StepRun *step_choose_collection(const Step *step);
StepRun *step_choose_cast(Step *step, Arena *arena);

/* Whether every value of `from` is, bit for bit, the same value of `to`. */
bool cast_changes_nothing(const Type *from, const Type *to);
