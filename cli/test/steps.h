/* steps.h: cuts a test script into statements and `--@` directives. */
#pragma once

#include "parser/parser.h"

typedef enum StepKind {
    STEP_STATEMENT,
    STEP_TEST,
    STEP_EXPECT_ERROR,
    STEP_EXPECT_MESSAGE,
    STEP_RESTART,
    STEP_ADVANCE,
    STEP_UNSUPPORTED,
} StepKind;

typedef struct Step {
    StepKind kind;
    SqlPiece piece;       /* All of it, borrowed from the script. A statement may be incomplete. */
    const char *name;     /* Of a directive. */
    const char *argument; /* What follows a directive's name and colon; may be empty. */
} Step;

typedef VECTOR(Step) StepList;

/* Never fails. A mistake in one test, even a quote left open, does not hide the next test. */
StepList steps_of_script(Bytes script, Arena *arena);

/* Says why a step of STEP_UNSUPPORTED is refused. Returns STATUS_ERROR. */
Status step_refuse(const Step *step, Error *err);

/* The duration that a step of STEP_ADVANCE gives. */
Status step_duration(const Step *step, int64_t *duration_ms, Error *err);

static inline Span step_span(const Step *step)
{
    return (Span){.line = step->piece.line, .column = step->piece.column};
}
