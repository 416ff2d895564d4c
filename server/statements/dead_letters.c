/* dead_letters.c: SHOW DEAD LETTERS and REPLAY DEAD LETTERS. */
#include <inttypes.h>

#include "base/check.h"
#include "base/utf8.h"
#include "runtime/formats/record_json.h"
#include "runtime/letters/letters.h"
#include "server/document.h"
#include "server/statements/handlers.h"

typedef Status LettersAction(Execution *execution, const char *query_id, Query *query, Error *err);

static Status act_on_query(Execution *execution, LettersAction *action, Error *err)
{
    Entry *entry;
    TRY(snapshot_require_query(execution->snapshot, &execution->statement->name, &entry, err));
    if (execution->rehearsal != NULL)
        return STATUS_OK;
    RunningQuery *running = queries_find(execution->engine->queries, entry);
    if (running == NULL)
        return error_set(err, ERROR_UNAVAILABLE, "query %s is not running on this server",
                         entry_query_id(entry));
    Status status = action(execution, entry_query_id(entry), running_query_handle(running), err);
    running_query_release(running);
    return status;
}

/* The key, value, timestamp and own headers, as the /topics routes show them. */
static bool show_record(Execution *execution, const Letter *letter, const Source *source,
                        json_object **document)
{
    Buffer text = {0};
    Error err;
    buffer_append_byte(&text, '{');
    Status status = record_json_print(&text, source, engine_schema_cache(execution->engine),
                                      &letter->record, letter->headers, letter->header_count, &err);
    buffer_append_byte(&text, '}');
    if (status == STATUS_OK)
        status = json_document_parse(buffer_bytes(&text), document, &err);
    buffer_free(&text);
    return status == STATUS_OK;
}

static void put_note(json_object *document, const char *name, const Letter *letter, LetterNote note)
{
    const char *text = letter->notes[note];
    document_put_text(document, name, text != NULL && utf8_is_valid(bytes_of(text)) ? text : NULL);
}

static json_object *show_letter(Execution *execution, const ListedLetter *listed)
{
    const Letter *letter = &listed->letter;
    json_object *document;
    if (!show_record(execution, letter, listed->source, &document))
        CHECK(show_record(execution, letter, NULL, &document));
    document_put_number(document, "letterPartition", listed->partition);
    document_put_number(document, "letterOffset", letter->record.offset);
    put_note(document, "topic", letter, NOTE_TOPIC);
    document_put_number(document, "partition", letter_number(letter, NOTE_PARTITION, -1));
    document_put_number(document, "offset", letter_number(letter, NOTE_OFFSET, -1));
    document_put_number(document, "attempts", letter_number(letter, NOTE_ATTEMPTS, 1));
    put_note(document, "exception", letter, NOTE_EXCEPTION);
    put_note(document, "message", letter, NOTE_MESSAGE);
    put_note(document, "stacktrace", letter, NOTE_STACKTRACE);
    return document;
}

static Status show(Execution *execution, const char *query_id, Query *query, Error *err)
{
    AstLimit limit = execution->statement->limit;
    LetterList list;
    TRY(letters_list(query, limit.present ? (size_t)limit.rows : SIZE_MAX, &execution->arena, &list,
                     err));
    json_object *answer = execution_answer(execution, "dead_letters");
    document_put_text(answer, "queryId", query_id);
    document_put_text(answer, "topic", letters_topic(query));
    json_object *letters = document_put_array(answer, "deadLetters");
    for (size_t i = 0; i < list.count; i++)
        document_append(letters, show_letter(execution, &list.items[i]));
    return STATUS_OK;
}

Status run_show_dead_letters(Execution *execution, Error *err)
{
    return act_on_query(execution, show, err);
}

static void warn_of(Execution *execution, uint64_t count, const char *what)
{
    if (count > 0)
        execution_warn(execution, arena_format(&execution->arena, "%s: %" PRIu64 ".", what, count));
}

static void answer_replay(Execution *execution, const char *query_id, const ReplayReport *report)
{
    Arena *arena = &execution->arena;
    CommandStatus status = {
        .command_id = arena_format(arena, "replay/%s/execute", query_id),
        .message =
            arena_format(arena, "Replayed %" PRIu64 " dead letter%s; %" PRIu64 " failed again.",
                         report->taken, report->taken == 1 ? "" : "s", report->returned),
        .sequence_number = execution->snapshot->accepted_offset,
    };
    execution_answer_status(execution, &status);
    document_put_number(execution->entity, "replayed", (int64_t)report->taken);
    document_put_number(execution->entity, "failedAgain", (int64_t)report->returned);
    warn_of(execution, report->late, "Letters that came too late for a window");
    warn_of(execution, report->elsewhere,
            "Letters that only the server with their partition can replay");
    if (execution->statement->value != NULL)
        warn_of(execution, report->foreign,
                "Letters whose __weir.errors.query header names another query");
    if (report->misfits > 0)
        execution_warn(execution,
                       arena_format(arena,
                                    "Letters that the query has no place for, and passed over: "
                                    "%" PRIu64 ". The first is at %s.",
                                    report->misfits, report->first_misfit.message));
}

static Status replay(Execution *execution, const char *query_id, Query *query, Error *err)
{
    ReplayReport report;
    if (letters_replay(query, execution->statement->value, &report, err) != STATUS_OK) {
        if (err->kind != ERROR_UNAVAILABLE)
            err->kind = ERROR_STATEMENT;
        return error_wrap(err, "cannot replay the dead letters");
    }
    answer_replay(execution, query_id, &report);
    return STATUS_OK;
}

static Status check_from(Execution *execution, Error *err)
{
    const char *topic = execution->statement->value;
    Entry *entry;
    TRY(snapshot_require_query(execution->snapshot, &execution->statement->name, &entry, err));
    if (plan_uses_topic(entry->plan, topic))
        return error_set(err, ERROR_STATEMENT, "topic '%s' holds query %s's %s, not letters", topic,
                         entry_query_id(entry),
                         plan_reads_topic(entry->plan, topic) ? "input" : "output");
    TopicShape shape;
    TRY(execution_describe_topic(execution, topic, &shape, err));
    if (shape.partitions == 0)
        return error_set(err, ERROR_STATEMENT, "topic '%s' does not exist", topic);
    return STATUS_OK;
}

Status run_replay_dead_letters(Execution *execution, Error *err)
{
    if (execution->statement->value != NULL)
        TRY(check_from(execution, err));
    return act_on_query(execution, replay, err);
}
