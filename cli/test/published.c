#include "cli/test/published.h"

#include "cli/test/expectations.h"
#include "cli/test/scenario.h"

/* One test, with its placeholders filled in. */
typedef struct PublishedTest {
    Document document;
    Sandbox sandbox;
    Failure failure;
    const char *warning;
} PublishedTest;

static Status join_statements(json_object *root, Buffer *sql, Error *err)
{
    json_object *statements;
    TRY(member_optional(root, "statements", json_type_array, &statements, err));
    if (element_count(statements) == 0)
        return error_set(err, ERROR_REQUEST, "the test has no statements");
    for (size_t i = 0; i < element_count(statements); i++) {
        json_object *statement = json_object_array_get_idx(statements, i);
        if (!json_object_is_type(statement, json_type_string))
            return error_set(err, ERROR_REQUEST, "statement %zu is not a string", i + 1);
        buffer_append_bytes(sql, json_document_string(statement));
        buffer_append_byte(sql, '\n');
    }
    return STATUS_OK;
}

/* Which of "statements" has this line of their joined text. */
static size_t statement_at_line(json_object *root, uint32_t line)
{
    json_object *statements = json_object_object_get(root, "statements");
    size_t lines_so_far = 0;
    for (size_t i = 0; i < element_count(statements); i++) {
        Bytes text = json_document_string(json_object_array_get_idx(statements, i));
        for (size_t j = 0; j < text.length; j++)
            lines_so_far += text.data[j] == '\n';
        if (++lines_so_far >= line)
            return i;
    }
    return element_count(statements);
}

/* *refused is set if the failure is weir's answer to the SQL, which a test may expect. */
static Status play(PublishedTest *test, bool *refused)
{
    const Document *document = &test->document;
    Failure *failure = &test->failure;
    TRY(scenario_prepare(&test->sandbox, document, failure));
    Buffer sql = {0};
    Status status = join_statements(document->root, &sql, &failure->error);
    if (status == STATUS_OK) {
        status = scenario_execute(&test->sandbox, buffer_bytes(&sql), &failure->error);
        *refused = status != STATUS_OK;
    }
    buffer_free(&sql);
    if (status != STATUS_OK) {
        size_t index = statement_at_line(document->root, failure->error.span.line);
        return document_blame_element(document, "statements", index, failure);
    }
    return scenario_feed(&test->sandbox, document, refused, failure);
}

static Status check_results(PublishedTest *test)
{
    const Document *document = &test->document;
    Document post = {excerpt_member(document->excerpt, "post"),
                     json_object_object_get(document->root, "post")};
    if (expect_outputs(&test->sandbox, document, &test->failure) != VERDICT_MET ||
        expect_sources(&test->sandbox, &post, &test->failure) != VERDICT_MET)
        return STATUS_ERROR;
    if (json_object_object_get(document->root, "outputs") == NULL &&
        element_count(json_object_object_get(post.root, "sources")) == 0)
        test->warning = "It expects nothing, so it shows only that its statements are accepted.";
    return STATUS_OK;
}

static Status run_test(PublishedTest *test)
{
    static const char *const known[] = {"name",    "enabled",    "versions",   "format",
                                        "config",  "properties", "topics",     "inputs",
                                        "outputs", "post",       "statements", "expectedException",
                                        NULL};
    const Document *document = &test->document;
    Error *err = &test->failure.error;
    TRY(sandbox_open(&test->sandbox, SANDBOX_FROM_EARLIEST, err));
    TRY(members_check(document->root, known, err));
    bool expects_refusal = json_object_object_get(document->root, "expectedException") != NULL;
    bool refused = false;
    if (play(test, &refused) != STATUS_OK)
        return refused && expects_refusal ? STATUS_OK : STATUS_ERROR;
    if (!expects_refusal)
        return check_results(test);
    error_fill(err, ERROR_STATEMENT, (Span){0}, "an error is expected, but there was none");
    return document_blame(document, "expectedException", &test->failure);
}

static void run_variant(Excerpt excerpt, const char *name, Tally *tally)
{
    PublishedTest test = {0};
    Status status = document_parse(excerpt, &test.document, &test.failure);
    if (status == STATUS_OK) {
        status = run_test(&test);
        sandbox_close(&test.sandbox);
    }
    if (status == STATUS_OK) {
        tally_pass(tally, excerpt.path, name, test.warning);
    } else {
        failure_place(&test.failure, excerpt.path, (Span){.line = excerpt.line});
        tally_fail(tally, excerpt.path, name, &test.failure);
    }
    failure_free(&test.failure);
    json_object_put(test.document.root);
}

static Bytes replace_all(Arena *arena, Bytes text, const char *placeholder, const char *value)
{
    Buffer result = {0};
    const char *found;
    while ((found = memmem(text.data, text.length, placeholder, strlen(placeholder))) != NULL) {
        size_t before = (size_t)(found - text.data);
        buffer_append(&result, text.data, before);
        buffer_append_text(&result, value);
        text = bytes_after(text, before + strlen(placeholder));
    }
    buffer_append_bytes(&result, text);
    Bytes copy = arena_copy_bytes(arena, buffer_bytes(&result));
    buffer_free(&result);
    return copy;
}

/* A test runs once for each entry of these lists, with the entry in place of the placeholder. */
static const struct {
    const char *member;
    const char *placeholder;
} dimensions[] = {{"format", "{FORMAT}"}, {"config", "{CONFIG}"}};

static void run_variants(json_object *test, size_t dimension, Excerpt excerpt, const char *name,
                         Tally *tally)
{
    if (dimension == COUNT_OF(dimensions)) {
        run_variant(excerpt, name, tally);
        return;
    }
    json_object *choices = json_object_object_get(test, dimensions[dimension].member);
    if (element_count(choices) == 0)
        run_variants(test, dimension + 1, excerpt, name, tally);
    Arena arena = {0};
    for (size_t i = 0; i < element_count(choices); i++) {
        const char *choice = json_object_get_string(json_object_array_get_idx(choices, i));
        choice = choice != NULL ? choice : "null";
        Excerpt filled = excerpt;
        filled.text = replace_all(&arena, excerpt.text, dimensions[dimension].placeholder, choice);
        run_variants(test, dimension + 1, filled, arena_format(&arena, "%s - %s", name, choice),
                     tally);
    }
    arena_free(&arena);
}

static void run_entry(json_object *test, Excerpt excerpt, Tally *tally)
{
    const char *name = json_object_get_string(json_object_object_get(test, "name"));
    name = name != NULL ? name : "(unnamed)";
    json_object *enabled = json_object_object_get(test, "enabled");
    if (json_object_is_type(enabled, json_type_boolean) && !json_object_get_boolean(enabled))
        tally_skip(tally, excerpt.path, name, "It is not enabled.");
    else
        run_variants(test, 0, excerpt, name, tally);
}

Status published_run(const char *path, Bytes text, Tally *tally, Failure *failure)
{
    Document file;
    TRY(document_parse((Excerpt){path, text, 1}, &file, failure));
    json_object *tests = json_object_object_get(file.root, "tests");
    size_t count = element_count(tests);
    Excerpt list = excerpt_member(file.excerpt, "tests");
    for (size_t i = 0; i < count; i++)
        run_entry(json_object_array_get_idx(tests, i), excerpt_element(list, i), tally);
    json_object_put(file.root);
    if (count > 0)
        return STATUS_OK;
    error_fill(&failure->error, ERROR_REQUEST, (Span){0}, "the file has no tests");
    error_fill_hint(&failure->error, "Write {\"tests\": [...]}, or pass a file of inputs with -i.");
    return failure_place(failure, path, (Span){0});
}
