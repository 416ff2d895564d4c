/* board.h: what is known of a server and its queries, from one reading of /metrics after another.
 * A figure that is not known is NAN. */
#pragma once

#include <json-c/json.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/vector.h"

enum {
    BOARD_HISTORY = 60
};

typedef enum QueryFigure {
    FIGURE_RECORDS_IN,
    FIGURE_RECORDS_OUT,
    FIGURE_LAG,
    FIGURE_ERRORS, /* Bad records, expressions that failed, and failures of the query. */
    FIGURE_STATE_BYTES,
    FIGURE_COUNT,
} QueryFigure;

/* Its texts are escaped. */
typedef struct BoardQuery {
    const char *id;
    const char *status;
    const char *note; /* Why it failed, or how far it has restored. May be NULL. */
    double figures[FIGURE_COUNT];
    double rate_in; /* Records a second, since the reading before. */
    double rate_out;
    double history[BOARD_HISTORY]; /* Of rate_in, with the latest last. */
} BoardQuery;

typedef enum ServerFigure {
    SERVER_READY,
    SERVER_KAFKA_UP,
    SERVER_PUSH_QUERIES,
    SERVER_CACHE_BYTES,
    SERVER_CPU_SECONDS,
    SERVER_FIGURE_COUNT,
} ServerFigure;

/* A zeroed board has had no reading. */
typedef struct Board {
    Arena arena;
    VECTOR(BoardQuery) queries;
    double figures[SERVER_FIGURE_COUNT];
    double cpu_share; /* Of one core. */
    int64_t read_at_ms;
    size_t readings;
} Board;

/* Fails, and changes nothing, if the text is not weir's metrics. */
Status board_read(Board *board, Bytes metrics, int64_t now_ms, Error *err);

/* Whether a query is failed or starting, so that SHOW QUERIES may have more to tell. */
bool board_wants_notes(const Board *board);

/* `queries` is the list that SHOW QUERIES answers with. */
void board_take_notes(Board *board, json_object *queries);

typedef enum BoardOrder {
    ORDER_BY_ID,
    ORDER_BY_RATE,
    ORDER_BY_LAG,
    ORDER_BY_ERRORS,
    ORDER_BY_SIZE,
    ORDER_COUNT,
} BoardOrder;

extern const char *const board_order_names[ORDER_COUNT];

/* The largest figures come first. */
void board_sort(Board *board, BoardOrder order);

void board_free(Board *board);
