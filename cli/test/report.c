#include "cli/test/report.h"

#include <inttypes.h>

#define INDENT "      "

Status failure_place(Failure *failure, const char *path, Span span)
{
    failure->path = path;
    if (failure->error.span.line == 0)
        failure->error.span = span;
    return STATUS_ERROR;
}

static void print_side(FILE *out, const char *indent, const char *label, const Buffer *side)
{
    if (side->length == 0)
        return;
    fprintf(out, "%s  %s ", indent, label);
    fwrite(side->data, 1, side->length, out);
    fputc('\n', out);
}

void failure_print(FILE *out, const char *indent, const Failure *failure)
{
    const Error *error = &failure->error;
    fputs(indent, out);
    if (failure->path != NULL) {
        fprintf(out, "%s:", failure->path);
        if (error->span.line > 0)
            fprintf(out, "%" PRIu32 ":", error->span.line);
        if (error->span.column > 0)
            fprintf(out, "%" PRIu32 ":", error->span.column);
        fputc(' ', out);
    }
    fprintf(out, "%s\n", error->message);
    print_side(out, indent, "expected:", &failure->expected);
    print_side(out, indent, "actual:  ", &failure->actual);
    if (error->hint[0] != '\0')
        fprintf(out, "%s%s\n", indent, error->hint);
}

void failure_free(Failure *failure)
{
    buffer_free(&failure->expected);
    buffer_free(&failure->actual);
    *failure = (Failure){0};
}

void tally_pass(Tally *tally, const char *path, const char *name, const char *warning)
{
    tally->passed++;
    printf("%s  %s: %s\n", warning != NULL ? "WARN" : "ok  ", path, name);
    if (warning != NULL)
        printf(INDENT "%s\n", warning);
    fflush(stdout);
}

void tally_fail(Tally *tally, const char *path, const char *name, const Failure *failure)
{
    tally->failed++;
    printf("FAIL  %s: %s\n", path, name);
    failure_print(stdout, INDENT, failure);
    fflush(stdout);
}

void tally_skip(Tally *tally, const char *path, const char *name, const char *reason)
{
    tally->skipped++;
    printf("skip  %s: %s\n" INDENT "%s\n", path, name, reason);
}

void tally_print(const Tally *tally)
{
    if (tally->skipped > 0)
        printf("%zu skipped\n", tally->skipped);
    printf("%zu passed, %zu failed\n", tally->passed, tally->failed);
}
