#include <inttypes.h>

#include "base/clock.h"
#include "planner/clauses/clauses.h"
#include "planner/limits.h"
#include "planner/refusal.h"

/* Each row updates this many hopping windows at most. */
enum {
    MOST_WINDOWS_PER_ROW = 10000
};

static const WindowKind window_kinds[] = {
    [AST_WINDOW_TUMBLING] = WINDOW_TUMBLING,
    [AST_WINDOW_HOPPING] = WINDOW_HOPPING,
    [AST_WINDOW_SESSION] = WINDOW_SESSION,
    [AST_WINDOW_SLIDING] = WINDOW_SLIDING,
};

static const char *size_name(const AstWindow *written)
{
    return written->kind == AST_WINDOW_SESSION ? "session gap" : "window size";
}

static Status check_durations(const AstWindow *written, Error *err)
{
    const AstDuration *durations[] = {&written->size, &written->advance, &written->grace,
                                      &written->retention, &written->idle_timeout};
    for (size_t i = 0; i < COUNT_OF(durations); i++) {
        if (durations[i]->ms > LIMIT_DURATION_MS)
            return error_at(err, durations[i]->span,
                            "a window's durations are limited to %" PRId64 " days",
                            LIMIT_DURATION_MS / DAY_MS);
    }
    if (written->size.ms == 0)
        return error_at(err, written->size.span, "the %s must be more than zero",
                        size_name(written));
    if (written->idle_timeout.present && written->idle_timeout.ms == 0)
        return refuse(err, written->idle_timeout.span,
                      "Give the longest pause that the stream makes in normal running.",
                      "the idle timeout must be more than zero");
    return STATUS_OK;
}

static Status check_hop(const AstWindow *written, Error *err)
{
    int64_t size_ms = written->size.ms;
    AstDuration advance = written->advance;
    if (advance.ms == 0)
        return error_at(err, advance.span, "the window advance must be more than zero");
    if (advance.ms > size_ms)
        return refuse(err, advance.span,
                      "Rows between windows would be lost. Lower ADVANCE BY or raise SIZE.",
                      "the window advance of %" PRId64 " ms exceeds the size of %" PRId64 " ms",
                      advance.ms, size_ms);
    int64_t windows_per_row = (size_ms + advance.ms - 1) / advance.ms;
    if (windows_per_row > MOST_WINDOWS_PER_ROW)
        return refuse(err, advance.span, "Raise ADVANCE BY or lower SIZE.",
                      "each row would fall in %" PRId64 " windows, and the limit is %d",
                      windows_per_row, MOST_WINDOWS_PER_ROW);
    return STATUS_OK;
}

/* A closed sliding window is still needed, to start the next ones from. */
static Status choose_retention(const AstWindow *written, PlanWindow *window, Error *err)
{
    bool sliding = window->kind == WINDOW_SLIDING;
    int64_t needed_ms = (sliding ? 2 : 1) * window->size_ms + window->grace_ms;
    window->retention_ms = written->retention.present ? written->retention.ms : needed_ms;
    if (window->retention_ms >= needed_ms)
        return STATUS_OK;
    return refuse(
        err, written->retention.span,
        sliding ? "New windows start from older ones. Raise RETENTION or set a lower GRACE PERIOD."
                : "Open windows would be deleted. Raise RETENTION or set a lower GRACE PERIOD.",
        "the retention of %" PRId64 " ms is less than %sthe %s of %" PRId64
        " ms plus the grace period of %" PRId64 " ms",
        window->retention_ms, sliding ? "twice " : "", size_name(written), window->size_ms,
        window->grace_ms);
}

Status clause_window(const AstSelect *select, PlanWindow *window, Error *err)
{
    const AstWindow *written = &select->window;
    *window = (PlanWindow){.emit_final = select->emit == AST_EMIT_FINAL};
    if (written->kind == AST_WINDOW_NONE && window->emit_final)
        return refuse(err, select->emit_span,
                      "Without a window, no result is ever final. If a subquery has the WINDOW, "
                      "end that with EMIT FINAL.",
                      "EMIT FINAL applies only to windowed aggregations");
    if (written->kind == AST_WINDOW_NONE)
        return STATUS_OK;
    bool hopping = written->kind == AST_WINDOW_HOPPING;
    TRY(check_durations(written, err));
    if (hopping)
        TRY(check_hop(written, err));

    window->kind = window_kinds[written->kind];
    window->idle_timeout_ms = written->idle_timeout.ms;
    window->size_ms = written->size.ms;
    window->advance_ms = hopping ? written->advance.ms : window->size_ms;
    if (written->grace.present)
        window->grace_ms = written->grace.ms;
    else if (!window->emit_final && window->size_ms < DAY_MS)
        window->grace_ms = DAY_MS - window->size_ms;
    return choose_retention(written, window, err);
}
