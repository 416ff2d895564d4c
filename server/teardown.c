#include "server/teardown.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/check.h"
#include "base/utf8.h"
#include "runtime/formats/json_document.h"
#include "server/entries.h"
#include "server/names.h"

static bool is_sink(const Entry *entry)
{
    return entry->plan != NULL && !entry_keeps_source_table(entry);
}

/* `doomed` has a flag for each source. Of those on one topic the oldest is dropped last, so it is
 * the one that takes the topic along. */
static void doom_topic(const Snapshot *snapshot, const char *topic, bool *doomed)
{
    const Source *oldest = snapshot_find_source_on_topic(snapshot, topic);
    for (size_t i = 0; i < snapshot->sources.count; i++)
        doomed[i] |= snapshot->sources.items[i]->source == oldest && !oldest->read_only;
}

static Status doom_matches(const Snapshot *snapshot, json_object *pattern, bool *doomed, Error *err)
{
    if (!json_object_is_type(pattern, json_type_string))
        return error_set(err, ERROR_REQUEST, "\"deleteTopicList\" must hold strings");
    Bytes text = json_document_string(pattern);
    int failure;
    PCRE2_SIZE place;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)text.data, text.length,
                                     PCRE2_ANCHORED | PCRE2_ENDANCHORED, &failure, &place, NULL);
    if (code == NULL)
        return error_set(err, ERROR_REQUEST, "'%s' is not a regular expression",
                         utf8_excerpt(text).text);
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
    CHECK(match != NULL);
    for (size_t i = 0; i < snapshot->sources.count; i++) {
        const Entry *entry = snapshot->sources.items[i];
        const char *topic = entry->source->topic;
        if (is_sink(entry) &&
            pcre2_match(code, (PCRE2_SPTR)topic, strlen(topic), 0, 0, match, NULL) >= 0)
            doom_topic(snapshot, topic, doomed);
    }
    pcre2_match_data_free(match);
    pcre2_code_free(code);
    return STATUS_OK;
}

static Status write_script(const Snapshot *snapshot, json_object *patterns, bool *doomed,
                           Buffer *sql, Error *err)
{
    for (size_t i = 0; patterns != NULL && i < json_object_array_length(patterns); i++)
        TRY(doom_matches(snapshot, json_object_array_get_idx(patterns, i), doomed, err));
    buffer_append_text(sql, "TERMINATE ALL;");
    for (size_t i = snapshot->sources.count; i-- > 0;) {
        const Source *source = snapshot->sources.items[i]->source;
        buffer_append_format(sql, "DROP %s IF EXISTS ", names_source_keyword(source->kind));
        name_print_quoted(sql, source->name);
        buffer_append_text(sql, doomed[i] ? " DELETE TOPIC;" : ";");
    }
    for (size_t i = 0; i < snapshot->types.count; i++) {
        buffer_append_text(sql, "DROP TYPE IF EXISTS ");
        name_print_quoted(sql, snapshot->types.items[i].name);
        buffer_append_text(sql, ";");
    }
    return STATUS_OK;
}

static Status run_script(Engine *engine, Bytes sql, int64_t *sequence_number, Error *err)
{
    json_object *entities;
    StatementFailure failure;
    if (engine_execute(engine, sql, engine_settings(engine), &entities, &failure) != STATUS_OK) {
        *err = failure.error;
        err->span = (Span){0};
        return error_wrap(err, "%s", utf8_excerpt(failure.statement).text);
    }
    json_object *last = json_object_array_get_idx(entities, json_object_array_length(entities) - 1);
    *sequence_number = json_object_get_int64(json_object_object_get(last, "commandSequenceNumber"));
    json_object_put(entities);
    return STATUS_OK;
}

Status teardown_service(Engine *engine, json_object *patterns, int64_t *sequence_number, Error *err)
{
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    bool *doomed = MEMORY_ARRAY(bool, snapshot->sources.count + 1);
    Buffer sql = {0};
    Status status = write_script(snapshot, patterns, doomed, &sql, err);
    free(doomed);
    snapshot_release(snapshot);
    if (status == STATUS_OK)
        status = run_script(engine, buffer_bytes(&sql), sequence_number, err);
    buffer_free(&sql);
    return status;
}
