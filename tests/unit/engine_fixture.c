#include "tests/unit/engine_fixture.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/logging.h"
#include "runtime/formats/client_json.h"
#include "server/document.h"

EngineFixture fixture;

void set_setting(const char *name, const char *value)
{
    Error err;
    ASSERT_OK(settings_set(fixture.settings, SETTING_LEVEL_SERVER, name, value, &err), &err);
}

Status open_engine(Error *err)
{
    EngineOptions options = {fixture.settings, .single_threaded = fixture.single_threaded};
    return engine_open(&options, &fixture.engine, err);
}

void close_engine(void)
{
    if (fixture.engine != NULL)
        engine_close(fixture.engine);
    fixture.engine = NULL;
}

void restart_engine(void)
{
    close_engine();
    Error err;
    ASSERT_OK(open_engine(&err), &err);
}

void engine_fixture_set_up(void)
{
    logging_set_level(LOGGING_ERROR);
    fixture = (EngineFixture){.settings = settings_new()};
    Error err;
    ASSERT_OK(files_make_temporary_directory(&fixture.directory, &err), &err);
    set_setting("ksql.streams.state.dir", fixture.directory);
    set_setting("num.stream.threads", "2");
    restart_engine();
}

void engine_fixture_tear_down(void)
{
    close_engine();
    Error err;
    ASSERT_OK(files_remove_tree(fixture.directory, &err), &err);
    free(fixture.directory);
    settings_free(fixture.settings);
    json_object_put(fixture.answer);
    arena_free(&fixture.arena);
}

const char *data_path(const char *name)
{
    return arena_format(&fixture.arena, "%s/%s", fixture.directory, name);
}

void execute_sql(const char *sql)
{
    json_object_put(fixture.answer);
    StatementFailure failure;
    if (engine_execute(fixture.engine, bytes_of(sql), fixture.settings, &fixture.answer,
                       &failure) != STATUS_OK)
        ck_abort_msg("%s: %s", sql, error_text(&failure.error).text);
}

StatementFailure refuse_sql(const char *sql, const char *part)
{
    json_object *entities;
    StatementFailure failure;
    ASSERT_FAILS(
        engine_execute(fixture.engine, bytes_of(sql), fixture.settings, &entities, &failure),
        &failure.error, part);
    return failure;
}

static json_object *find_in_answer(const char *pointer)
{
    json_object *found = NULL;
    ck_assert_msg(json_pointer_get(fixture.answer, pointer, &found) == 0, "no %s in %s", pointer,
                  document_print(fixture.answer));
    return found;
}

const char *answer_at(const char *pointer)
{
    json_object *found = find_in_answer(pointer);
    bool is_string = json_object_is_type(found, json_type_string);
    return arena_copy_text(&fixture.arena,
                           is_string ? json_object_get_string(found) : document_print(found));
}

static const char *keep_and_free(Buffer *text)
{
    const char *kept = arena_copy_text(&fixture.arena, buffer_text(text));
    buffer_free(text);
    return kept;
}

const char *answer_members(const char *array_pointer, const char *member)
{
    Buffer joined = {0};
    for (size_t i = 0; i < json_object_array_length(find_in_answer(array_pointer)); i++) {
        const char *pointer = arena_format(&fixture.arena, "%s/%zu/%s", array_pointer, i, member);
        buffer_append_format(&joined, "%s%s", i > 0 ? " " : "", answer_at(pointer));
    }
    return keep_and_free(&joined);
}

const char *stream_names(void)
{
    execute_sql("SHOW STREAMS;");
    return answer_members("/0/streams", "name");
}

const char *topic_names(void)
{
    execute_sql("SHOW TOPICS;");
    return answer_members("/0/topics", "name");
}

const char *query_ids(void)
{
    execute_sql("SHOW QUERIES;");
    return answer_members("/0/queries", "id");
}

Result *open_query(const char *sql)
{
    Result *result = NULL;
    Error err;
    ASSERT_OK(engine_open_query(fixture.engine, bytes_of(sql), fixture.settings, &result, &err),
              &err);
    return result;
}

static const char *print_row(Schema schema, const ResultRow *row)
{
    Buffer text = {0};
    if (row->deleted)
        buffer_append_text(&text, "deleted:");
    for (size_t i = 0; i < schema.count; i++) {
        if (i > 0)
            buffer_append_byte(&text, ',');
        client_json_value(&text, schema.columns[i].type, row->columns[i]);
    }
    return keep_and_free(&text);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

ResultState read_to_end(Result *result, const char **rows, Error *err)
{
    Doorbell doorbell;
    doorbell_init(&doorbell);
    result_set_waker(result, doorbell_waker(&doorbell));
    VECTOR(const char *) printed = {0};
    ResultState state = RESULT_MORE;
    while (state == RESULT_MORE || state == RESULT_WAIT) {
        if (state == RESULT_WAIT)
            ck_assert(doorbell_wait(&doorbell, clock_monotonic_ms() + MINUTE_MS));
        ResultChunk chunk;
        state = result_read(result, &chunk, err);
        for (size_t i = 0; i < chunk.count; i++)
            VECTOR_PUSH(&printed, print_row(result_schema(result), &chunk.rows[i]));
    }
    result_set_waker(result, (Waker){0});
    doorbell_destroy(&doorbell);

    if (printed.count > 1)
        qsort((void *)printed.items, printed.count, sizeof *printed.items, compare_texts);
    Buffer joined = {0};
    for (size_t i = 0; i < printed.count; i++)
        buffer_append_format(&joined, "%s%s", i > 0 ? " " : "", printed.items[i]);
    VECTOR_FREE(&printed);
    *rows = keep_and_free(&joined);
    return state;
}

const char *query_rows(const char *sql)
{
    Result *result = open_query(sql);
    const char *rows;
    Error err;
    if (read_to_end(result, &rows, &err) == RESULT_FAILED)
        ck_abort_msg("%s: %s", sql, error_text(&err).text);
    result_close(result);
    return rows;
}
