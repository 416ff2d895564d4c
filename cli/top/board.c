#include "cli/top/board.h"

#include <math.h>

#include "base/clock.h"
#include "base/text_number.h"
#include "cli/client/answer.h"
#include "cli/terminal/display.h"

const char *const board_order_names[ORDER_COUNT] = {
    [ORDER_BY_ID] = "id",         [ORDER_BY_RATE] = "rate", [ORDER_BY_LAG] = "lag",
    [ORDER_BY_ERRORS] = "errors", [ORDER_BY_SIZE] = "size",
};

static const char *const server_metrics[SERVER_FIGURE_COUNT] = {
    [SERVER_READY] = "weir_ready",
    [SERVER_KAFKA_UP] = "weir_kafka_up",
    [SERVER_PUSH_QUERIES] = "weir_push_queries",
    [SERVER_CACHE_BYTES] = "weir_state_cache_bytes",
    [SERVER_CPU_SECONDS] = "process_cpu_seconds_total",
};

static const struct {
    const char *name;
    QueryFigure figure; /* It is added to this. */
} query_metrics[] = {
    {"weir_query_records_in_total", FIGURE_RECORDS_IN},
    {"weir_query_records_out_total", FIGURE_RECORDS_OUT},
    {"weir_query_lag", FIGURE_LAG},
    {"weir_query_bad_records_total", FIGURE_ERRORS},
    {"weir_query_expression_errors_total", FIGURE_ERRORS},
    {"weir_query_failures_total", FIGURE_ERRORS},
    {"weir_query_state_bytes", FIGURE_STATE_BYTES},
};

static void make_unknown(double *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        figures[i] = NAN;
}

static const char *keep_escaped(Board *board, Bytes text)
{
    Buffer escaped = {0};
    display_escape(&escaped, text);
    const char *kept = arena_copy_text(&board->arena, buffer_text(&escaped));
    buffer_free(&escaped);
    return kept;
}

static BoardQuery *find_query(const Board *board, const char *id)
{
    for (size_t i = 0; i < board->queries.count; i++) {
        if (strcmp(board->queries.items[i].id, id) == 0)
            return &board->queries.items[i];
    }
    return NULL;
}

static BoardQuery *require_query(Board *board, const char *id)
{
    BoardQuery *query = find_query(board, id);
    if (query != NULL)
        return query;
    VECTOR_PUSH_IN(&board->arena, &board->queries,
                   (BoardQuery){.id = id, .status = "unknown", .rate_in = NAN, .rate_out = NAN});
    query = &board->queries.items[board->queries.count - 1];
    make_unknown(query->figures, FIGURE_COUNT);
    make_unknown(query->history, BOARD_HISTORY);
    return query;
}

/* `opening` runs up to the value's quote. NULL if the line has no such label. */
static const char *find_label(Board *board, const char *line, const char *opening)
{
    const char *value = strstr(line, opening);
    if (value == NULL)
        return NULL;
    value += strlen(opening);
    return keep_escaped(board, (Bytes){value, strcspn(value, "\"")});
}

/* As in: name{label="value"} 12 */
static void read_line(Board *board, const char *line)
{
    Bytes name = {line, strcspn(line, "{ ")};
    const char *last_space = strrchr(line, ' ');
    double value;
    if (last_space == NULL || !text_double_parse(bytes_of(last_space + 1), &value) ||
        !isfinite(value) || value < 0)
        return;
    for (size_t i = 0; i < SERVER_FIGURE_COUNT; i++) {
        if (bytes_equal(name, bytes_of(server_metrics[i])))
            board->figures[i] = value;
    }
    const char *id = find_label(board, line, "query=\"");
    if (id == NULL)
        return;
    const char *status = find_label(board, line, "status=\"");
    if (status != NULL && value > 0 && bytes_equal(name, bytes_of("weir_query_status")))
        require_query(board, id)->status = status;
    for (size_t i = 0; i < COUNT_OF(query_metrics); i++) {
        if (bytes_equal(name, bytes_of(query_metrics[i].name))) {
            double *figure = &require_query(board, id)->figures[query_metrics[i].figure];
            *figure = isnan(*figure) ? value : *figure + value;
        }
    }
}

/* A counter that has gone down has started again, at a time that is not known. */
static double rate_of(double earlier, double later, double seconds)
{
    return later >= earlier && seconds > 0 ? (later - earlier) / seconds : NAN;
}

static void work_out_rates(Board *board, const Board *earlier)
{
    double seconds = (double)(board->read_at_ms - earlier->read_at_ms) / SECOND_MS;
    board->cpu_share =
        rate_of(earlier->figures[SERVER_CPU_SECONDS], board->figures[SERVER_CPU_SECONDS], seconds);
    for (size_t i = 0; i < board->queries.count; i++) {
        BoardQuery *query = &board->queries.items[i];
        const BoardQuery *before = find_query(earlier, query->id);
        if (before == NULL)
            continue;
        query->rate_in =
            rate_of(before->figures[FIGURE_RECORDS_IN], query->figures[FIGURE_RECORDS_IN], seconds);
        query->rate_out = rate_of(before->figures[FIGURE_RECORDS_OUT],
                                  query->figures[FIGURE_RECORDS_OUT], seconds);
        memcpy(query->history, before->history + 1, (BOARD_HISTORY - 1) * sizeof(double));
        query->history[BOARD_HISTORY - 1] = query->rate_in;
    }
}

Status board_read(Board *board, Bytes metrics, int64_t now_ms, Error *err)
{
    Board next = {.cpu_share = NAN, .read_at_ms = now_ms, .readings = board->readings + 1};
    make_unknown(next.figures, SERVER_FIGURE_COUNT);
    char *text = memory_format("%.*s", (int)metrics.length, metrics.data);
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n")) != NULL;)
        read_line(&next, line);
    free(text);
    if (isnan(next.figures[SERVER_READY])) {
        board_free(&next);
        error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "the reply holds none of weir's metrics");
        return error_hint(err, "Is that the address of a weir server?");
    }
    if (board->readings > 0)
        work_out_rates(&next, board);
    board_free(board);
    *board = next;
    return STATUS_OK;
}

bool board_wants_notes(const Board *board)
{
    for (size_t i = 0; i < board->queries.count; i++) {
        const char *status = board->queries.items[i].status;
        if (strcmp(status, "failed") == 0 || strcmp(status, "starting") == 0)
            return true;
    }
    return false;
}

void board_take_notes(Board *board, json_object *queries)
{
    for (size_t i = 0; i < answer_count(queries); i++) {
        json_object *listed = json_object_array_get_idx(queries, i);
        BoardQuery *query = find_query(board, answer_text(listed, "id"));
        const char *error = answer_text(listed, "error");
        double percent = answer_restored_percent(listed);
        if (query != NULL && error[0] != '\0')
            query->note = keep_escaped(board, (Bytes){error, strcspn(error, "\n")});
        else if (query != NULL && percent >= 0)
            query->note = arena_format(&board->arena, "restoring, %.0f%%", percent);
    }
}

static double sort_key(const BoardQuery *query, BoardOrder order)
{
    double keys[ORDER_COUNT] = {
        [ORDER_BY_RATE] = query->rate_in,
        [ORDER_BY_LAG] = query->figures[FIGURE_LAG],
        [ORDER_BY_ERRORS] = query->figures[FIGURE_ERRORS],
        [ORDER_BY_SIZE] = query->figures[FIGURE_STATE_BYTES],
    };
    return isnan(keys[order]) ? -1 : keys[order];
}

static int compare_queries(const void *a, const void *b, void *order)
{
    const BoardQuery *first = a;
    const BoardQuery *second = b;
    double lead = sort_key(first, *(BoardOrder *)order) - sort_key(second, *(BoardOrder *)order);
    return lead > 0 ? -1 : lead < 0 ? 1 : strverscmp(first->id, second->id);
}

void board_sort(Board *board, BoardOrder order)
{
    if (board->queries.count > 0)
        qsort_r(board->queries.items, board->queries.count, sizeof(BoardQuery), compare_queries,
                &order);
}

void board_free(Board *board)
{
    arena_free(&board->arena);
}
