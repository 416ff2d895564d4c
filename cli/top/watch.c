#include "cli/top/watch.h"

#include "base/clock.h"
#include "cli/client/answer.h"

/* A scrape may itself wait four seconds for Kafka. */
#define PATIENCE_MS (6 * SECOND_MS)

int watch_rest_ms(const Watch *watch)
{
    if (watch->stage != WATCH_RESTING || watch->started_ms == 0)
        return 0;
    int64_t rest_ms = watch->started_ms + watch->interval_ms - clock_monotonic_ms();
    return rest_ms > 0 ? (int)rest_ms : 0;
}

static void forget(Reply *reply)
{
    buffer_free(&reply->body);
    *reply = (Reply){0};
}

/* False while the reply is still to come. */
static bool receive(Watch *watch, Status *status, Error *err)
{
    const Reply *reply = &watch->reply;
    *status = client_receive(watch->client, err);
    if (*status == STATUS_OK && !reply->complete) {
        if (clock_monotonic_ms() - watch->started_ms < PATIENCE_MS)
            return false;
        *status = error_set(err, ERROR_UNAVAILABLE, "%s did not answer in time",
                            client_name(watch->client));
    }
    client_finish(watch->client);
    watch->stage = WATCH_RESTING;
    if (*status == STATUS_OK && reply->http_status != CLIENT_HTTP_OK)
        *status = client_explain_reply(watch->client, reply, err);
    return true;
}

static bool receive_metrics(Watch *watch)
{
    Status status;
    Error error;
    if (!receive(watch, &status, &error))
        return false;
    if (status == STATUS_OK)
        status = board_read(&watch->board, buffer_bytes(&watch->reply.body), clock_monotonic_ms(),
                            &error);
    forget(&watch->reply);
    watch->has_trouble = status != STATUS_OK;
    if (watch->has_trouble)
        watch->trouble = error;
    if (watch->has_trouble || !board_wants_notes(&watch->board))
        return true;
    client_start(watch->client, "/ksql", bytes_of("{\"ksql\":\"SHOW QUERIES;\"}"), &watch->reply);
    watch->stage = WATCH_READING_NOTES;
    return false;
}

/* The figures stand without the notes, so a failure here is no trouble. */
static bool receive_notes(Watch *watch)
{
    Status status;
    Error ignored;
    if (!receive(watch, &status, &ignored))
        return false;
    json_object *entities = NULL;
    if (status == STATUS_OK &&
        json_document_parse(buffer_bytes(&watch->reply.body), &entities, &ignored) == STATUS_OK &&
        answer_count(entities) > 0)
        board_take_notes(&watch->board,
                         answer_member(json_object_array_get_idx(entities, 0), "queries"));
    json_object_put(entities);
    forget(&watch->reply);
    return true;
}

bool watch_advance(Watch *watch)
{
    if (watch_rest_ms(watch) > 0)
        return false;
    if (watch->stage == WATCH_RESTING) {
        watch->started_ms = clock_monotonic_ms();
        client_start(watch->client, "/metrics", BYTES_ABSENT, &watch->reply);
        watch->stage = WATCH_READING_METRICS;
    }
    return watch->stage == WATCH_READING_METRICS ? receive_metrics(watch) : receive_notes(watch);
}

void watch_free(Watch *watch)
{
    if (watch->stage != WATCH_RESTING)
        client_finish(watch->client);
    forget(&watch->reply);
    board_free(&watch->board);
}
