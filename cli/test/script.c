#include "cli/test/script.h"

#include <inttypes.h>

#include "cli/test/assertions.h"
#include "cli/test/steps.h"

typedef struct ScriptTest {
    const char *path;
    const Step *steps; /* The first is its --@test. */
    size_t step_count;

    Sandbox sandbox;
    bool asserted;
    Failure failure;
    const char *warning;
} ScriptTest;

static bool is_expectation(const Step *step)
{
    return step->kind == STEP_EXPECT_ERROR || step->kind == STEP_EXPECT_MESSAGE;
}

/* Runs before the test, so that an expected error cannot excuse or skip these mistakes. */
static Status check_form(const ScriptTest *test, Error *err)
{
    for (size_t i = 0; i < test->step_count; i++) {
        const Step *step = &test->steps[i];
        if (step->kind == STEP_UNSUPPORTED)
            return step_refuse(step, err);
        if (step->kind == STEP_EXPECT_MESSAGE && step->argument[0] == '\0')
            return error_at(err, step_span(step), "--@expected.message has no text to look for");
        int64_t duration_ms;
        if (step->kind == STEP_ADVANCE)
            TRY(step_duration(step, &duration_ms, err));
    }
    return STATUS_OK;
}

static Status run_step(ScriptTest *test, const Step *step)
{
    if (step->kind == STEP_ADVANCE) {
        int64_t duration_ms;
        TRY(step_duration(step, &duration_ms, &test->failure.error));
        return sandbox_advance(&test->sandbox, duration_ms, &test->failure.error);
    }
    const AstStatement *statement;
    TRY(sandbox_parse(&test->sandbox, step->piece, &statement, &test->failure.error));
    test->asserted |= statement->kind == AST_ASSERT_TOPIC || statement->kind == AST_ASSERT_SCHEMA;
    if (!statement_is_assertion(statement))
        return sandbox_execute(&test->sandbox, statement, &test->failure.error);
    test->asserted = true;
    return assertion_check(&test->sandbox, statement, &test->failure);
}

static Status check_message(Failure *failure, const Step *expectation)
{
    ErrorText actual = error_line(&failure->error);
    if (strstr(actual.text, expectation->argument) != NULL)
        return STATUS_OK;
    failure_free(failure);
    buffer_append_text(&failure->expected, expectation->argument);
    for (const char *next = actual.text; *next != '\0'; next++)
        buffer_append_byte(&failure->actual, *next == '\n' ? ' ' : (uint8_t)*next);
    return error_at(&failure->error, step_span(expectation), "the error has another message");
}

/* The test has failed at step `failed`. Succeeds if the directives before it expect just that. */
static Status excuse_failure(ScriptTest *test, size_t failed)
{
    bool expected = false;
    for (size_t i = 0; i < failed; i++) {
        expected |= is_expectation(&test->steps[i]);
        if (test->steps[i].kind == STEP_EXPECT_MESSAGE)
            TRY(check_message(&test->failure, &test->steps[i]));
    }
    if (expected && failed + 1 < test->step_count)
        test->warning = arena_format(&test->sandbox.arena,
                                     "The expected error came at line %" PRIu32
                                     ", so the rest of the test did not run.",
                                     test->steps[failed].piece.line);
    return expected ? STATUS_OK : STATUS_ERROR;
}

static Status run_steps(ScriptTest *test)
{
    Error *err = &test->failure.error;
    const Step *expectation = NULL;
    for (size_t i = 0; i < test->step_count; i++) {
        const Step *step = &test->steps[i];
        if (is_expectation(step))
            expectation = step;
        if (step->kind == STEP_RESTART && sandbox_restart(&test->sandbox, err) != STATUS_OK) {
            err->span = step_span(step);
            return error_wrap(err, "cannot restart");
        }
        if ((step->kind == STEP_STATEMENT || step->kind == STEP_ADVANCE) &&
            run_step(test, step) != STATUS_OK) {
            failure_place(&test->failure, test->path, step_span(step));
            return excuse_failure(test, i);
        }
    }
    if (expectation != NULL)
        return error_at(err, step_span(expectation),
                        "an error is expected, but every statement succeeded");
    if (!test->asserted)
        test->warning = "It asserts nothing, so it shows only that its statements are accepted.";
    return STATUS_OK;
}

static void run_test(ScriptTest *test, Tally *tally)
{
    const char *name = test->steps[0].argument[0] != '\0' ? test->steps[0].argument : "(unnamed)";
    if (test->step_count == 1) {
        tally_skip(tally, test->path, name, "It has no statements.");
        return;
    }
    Status status = sandbox_open(&test->sandbox, SANDBOX_AS_A_SERVER, &test->failure.error);
    if (status == STATUS_OK)
        status = check_form(test, &test->failure.error);
    if (status == STATUS_OK)
        status = run_steps(test);
    if (status == STATUS_OK) {
        tally_pass(tally, test->path, name, test->warning);
    } else {
        failure_place(&test->failure, test->path, step_span(&test->steps[0]));
        tally_fail(tally, test->path, name, &test->failure);
    }
    failure_free(&test->failure);
    sandbox_close(&test->sandbox);
}

/* `stray` is the first step outside any test, or NULL if the file has no steps. */
static void fail_outside_tests(const char *path, const Step *stray, Tally *tally)
{
    Failure failure = {.path = path};
    Error *err = &failure.error;
    if (stray == NULL)
        error_fill(err, ERROR_STATEMENT, (Span){0}, "the file has no tests");
    else
        error_fill(err, ERROR_STATEMENT, step_span(stray), "this belongs to no test");
    error_fill_hint(err, "Start each test with a line such as `--@test: counts clicks`.");
    tally_fail(tally, path, "(no test)", &failure);
}

void script_run(const char *path, Bytes text, Tally *tally)
{
    Arena arena = {0};
    StepList steps = steps_of_script(text, &arena);
    if (steps.count == 0)
        fail_outside_tests(path, NULL, tally);
    for (size_t start = 0; start < steps.count;) {
        size_t end = start + 1;
        while (end < steps.count && steps.items[end].kind != STEP_TEST)
            end++;
        ScriptTest test = {.path = path, .steps = &steps.items[start], .step_count = end - start};
        if (test.steps[0].kind == STEP_TEST)
            run_test(&test, tally);
        else
            fail_outside_tests(path, &test.steps[0], tally);
        start = end;
    }
    arena_free(&arena);
}
