#include "cli/load/sender.h"

#include <errno.h>
#include <poll.h>

#include "base/clock.h"
#include "cli/client/answer.h"
#include "cli/terminal/signals.h"
#include "runtime/formats/client_json.h"

enum {
    BATCH_BYTES = 2 << 20,
    LONGEST_HOLD_MS = 250,
    INTERRUPT_GRACE_MS = 10000, /* To learn what became of the rows that are on their way. */
    ROWS_AFTER_REFUSAL = 64,
    BUSY_PAUSE_MS = 1000,
    MOST_BUSY_REPLIES = 30,
    CODES_PER_STATUS = 100,
    HTTP_BAD_REQUEST = 400,
    HTTP_TOO_LARGE = 413,
    HTTP_BUSY = 429,
    HTTP_SERVER_ERROR = 500,
    HTTP_UNAVAILABLE = 503,
};

Status sender_add(Sender *sender, const LoadRow *row, Error *err)
{
    if (sender->rows.count == 0)
        sender->oldest_ms = clock_monotonic_ms();
    VECTOR_PUSH(
        &sender->rows,
        (PendingRow){row->line, sender->json.length, arena_copy_bytes(&sender->arena, row->written),
                     row->is_rejected ? arena_copy_text(&sender->arena, row->fault) : NULL});
    if (!row->is_rejected)
        buffer_append_bytes(&sender->json, buffer_bytes(&row->json));
    sender->held_bytes +=
        row->written.length + (row->is_rejected ? strlen(row->fault) : row->json.length);
    return sender->held_bytes >= BATCH_BYTES ? sender_flush(sender, err) : STATUS_OK;
}

/* Settles this many sent rows as loaded, and the rejected rows before and just after them. */
static Status settle(Sender *sender, size_t loaded_count, Error *err)
{
    for (; sender->settled_count < sender->rows.count; sender->settled_count++) {
        const PendingRow *row = &sender->rows.items[sender->settled_count];
        if (row->fault != NULL) {
            TRY(rejects_add(sender->rejects, row->line, row->fault, row->written, err));
        } else if (loaded_count > 0) {
            loaded_count--;
            sender->loaded_count++;
            sender->busy_count = 0;
        } else {
            break;
        }
    }
    return STATUS_OK;
}

static Status post(Sender *sender, Bytes rows, Reply *reply, Error *err)
{
    Buffer body = {0};
    buffer_append_text(&body, "{\"target\":");
    client_json_string(&body, bytes_of(arena_format(&sender->arena, "`%s`", sender->target->name)));
    buffer_append_text(&body, "}\n");
    buffer_append_bytes(&body, rows);
    client_start(sender->client, "/inserts-stream", buffer_bytes(&body), reply);
    int64_t deadline_ms = CLOCK_NEVER;
    Status status = STATUS_OK;
    while (status == STATUS_OK && !reply->complete) {
        if (deadline_ms == CLOCK_NEVER && signals_interrupted())
            deadline_ms = clock_monotonic_ms() + INTERRUPT_GRACE_MS;
        if (clock_monotonic_ms() < deadline_ms)
            status = client_receive(sender->client, err);
        else
            status =
                error_set(err, ERROR_UNAVAILABLE, "interrupted, with no reply from the server");
    }
    client_finish(sender->client);
    buffer_free(&body);
    return status;
}

static json_object *last_acknowledgement(const Reply *reply)
{
    Bytes body = buffer_bytes(&reply->body);
    const char *end = body.length > 0 ? memrchr(body.data, '\n', body.length - 1) : NULL;
    json_object *last;
    Error unused;
    Bytes line = end != NULL ? bytes_after(body, (size_t)(end - body.data)) : body;
    return json_document_parse(line, &last, &unused) == STATUS_OK ? last : NULL;
}

/* False if the server has been busy for too long to try again. */
static bool wait_for_room(Sender *sender)
{
    if (++sender->busy_count > MOST_BUSY_REPLIES || signals_interrupted())
        return false;
    (void)poll(NULL, 0, BUSY_PAUSE_MS); /* A signal cuts it short. */
    return true;
}

/* The server writes rows in order and stops at the first that it refuses, so its last line says
 * what became of all. */
static Status take_acknowledgements(Sender *sender, const Reply *reply, size_t sent_count,
                                    size_t *end, Error *err)
{
    json_object *last = last_acknowledgement(reply);
    size_t seq = (size_t)json_object_get_uint64(answer_member(last, "seq"));
    bool is_ok = strcmp(answer_text(last, "status"), "ok") == 0 && seq + 1 == sent_count;
    bool is_error = strcmp(answer_text(last, "status"), "error") == 0 && seq < sent_count;
    int http_status = json_object_get_int(answer_member(last, "error_code")) / CODES_PER_STATUS;
    const char *message = arena_copy_text(&sender->arena, answer_text(last, "message"));
    json_object_put(last);
    if (!is_ok && !is_error)
        return client_explain_reply(sender->client, reply, err);
    TRY(settle(sender, seq + is_ok, err));
    if (is_error && http_status >= HTTP_SERVER_ERROR)
        return error_set(err, ERROR_UNAVAILABLE, "%s", message);
    *end = sender->settled_count;
    /* Further into a request, it may be the acknowledgements that are too large. */
    if (is_ok || (http_status == HTTP_TOO_LARGE && seq > 0))
        return STATUS_OK;
    if (http_status == HTTP_BAD_REQUEST || http_status == HTTP_TOO_LARGE) {
        sender->rows.items[sender->settled_count].fault = message;
        return STATUS_OK;
    }
    if (http_status == HTTP_BUSY && wait_for_room(sender))
        return STATUS_OK;
    return error_set(err, ERROR_UNAVAILABLE, "%s", message);
}

static Status print_rows(Sender *sender, Bytes rows, size_t count, Error *err)
{
    console_clear(sender->rejects->console);
    if (fwrite(rows.data, 1, rows.length, stdout) != rows.length || fflush(stdout) != 0)
        return error_set(err, ERROR_INTERNAL, "cannot print the rows: %s", strerror(errno));
    return settle(sender, count, err);
}

/* Sends the unsettled rows before *end, and lowers that to the first that was surely not written.
 */
static Status send_rows(Sender *sender, size_t *end, Error *err)
{
    const PendingRow *rows = sender->rows.items;
    size_t count = 0;
    for (size_t i = sender->settled_count; i < *end; i++)
        count += rows[i].fault == NULL;
    Bytes json = buffer_bytes(&sender->json);
    if (*end < sender->rows.count)
        json.length = rows[*end].json_start;
    json = bytes_after(json, rows[sender->settled_count].json_start);
    if (sender->target->options->is_dry_run)
        return print_rows(sender, json, count, err);
    Reply reply = {0};
    Status status = post(sender, json, &reply, err);
    if (status == STATUS_OK && reply.http_status == CLIENT_HTTP_OK) {
        status = take_acknowledgements(sender, &reply, count, end, err);
    } else if (status == STATUS_OK) {
        if (reply.http_status < HTTP_SERVER_ERROR || reply.http_status == HTTP_UNAVAILABLE)
            *end = sender->settled_count;
        if (reply.http_status != HTTP_BUSY || !wait_for_room(sender))
            status = client_explain_reply(sender->client, &reply, err);
    }
    buffer_free(&reply.body);
    return status;
}

static Status settle_all(Sender *sender, Error *err)
{
    size_t most_rows = sender->rows.count;
    TRY(settle(sender, 0, err));
    while (sender->settled_count < sender->rows.count) {
        size_t left = sender->rows.count - sender->settled_count;
        size_t planned_end = sender->settled_count + (left < most_rows ? left : most_rows);
        size_t end = planned_end;
        if (send_rows(sender, &end, err) != STATUS_OK) {
            sender->doubtful_count = end > sender->settled_count ? end - sender->settled_count : 0;
            return STATUS_ERROR;
        }
        /* What follows a refused row is sent again, so send less where refusals are many. */
        most_rows = end < planned_end ? ROWS_AFTER_REFUSAL : 2 * most_rows;
        TRY(settle(sender, 0, err));
    }
    return STATUS_OK;
}

Status sender_flush(Sender *sender, Error *err)
{
    sender->has_failed = settle_all(sender, err) != STATUS_OK;
    if (sender->has_failed)
        return STATUS_ERROR;
    sender->rows.count = 0;
    sender->settled_count = 0;
    sender->held_bytes = 0;
    sender->json.length = 0;
    arena_reset(&sender->arena);
    return STATUS_OK;
}

Status sender_flush_overdue(Sender *sender, Error *err)
{
    bool is_overdue =
        sender->rows.count > 0 && clock_monotonic_ms() - sender->oldest_ms >= LONGEST_HOLD_MS;
    return is_overdue ? sender_flush(sender, err) : STATUS_OK;
}

void sender_free(Sender *sender)
{
    VECTOR_FREE(&sender->rows);
    buffer_free(&sender->json);
    arena_free(&sender->arena);
}
