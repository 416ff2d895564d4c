#include "server/command.h"

#include <inttypes.h>
#include <limits.h>

#include "base/check.h"
#include "server/document.h"

static const struct {
    const char *name;
    bool has_sql;
    bool has_name;
} kinds[] = {
    [COMMAND_CREATE_SOURCE] = {"create_source", .has_sql = true},
    [COMMAND_CREATE_QUERY] = {"create_query", .has_sql = true, .has_name = true},
    [COMMAND_DROP_SOURCE] = {"drop_source", .has_name = true},
    [COMMAND_TERMINATE] = {"terminate", .has_name = true},
    [COMMAND_TERMINATE_ALL] = {.name = "terminate_all"},
    [COMMAND_CREATE_TYPE] = {"create_type", .has_sql = true},
    [COMMAND_DROP_TYPE] = {"drop_type", .has_name = true},
    [COMMAND_PAUSE] = {"pause", .has_name = true},
    [COMMAND_PAUSE_ALL] = {.name = "pause_all"},
    [COMMAND_RESUME] = {"resume", .has_name = true},
    [COMMAND_RESUME_ALL] = {.name = "resume_all"},
    [COMMAND_CHANGE_SCHEMAS] = {.name = "change_schemas"},
    [COMMAND_CREATE_FUNCTION] = {"create_function", .has_sql = true, .has_name = true},
    [COMMAND_DROP_FUNCTION] = {"drop_function", .has_name = true},
    [COMMAND_DROP_CASCADE] = {"drop_cascade", .has_name = true},
};

static void put_texts(json_object *object, const char *name, const char *const *texts, size_t count)
{
    json_object *array = document_put_array(object, name);
    for (size_t i = 0; i < count; i++)
        document_append(array, json_object_new_string(texts[i]));
}

static void encode_layout(json_object *object, const Layout *layout)
{
    document_put_flag(object, "refiltered", layout->refiltered);
    json_object *steps = document_put_array(object, "steps");
    for (size_t i = 0; i < layout->step_count; i++) {
        const StepLayout *step = &layout->steps[i];
        json_object *item = document_append_object(steps);
        document_put_text(item, "step", step->step);
        document_put_number(item, "input", (int64_t)step->input);
        put_texts(item, "columns", step->columns, step->column_count);
        document_put_number(item, "added", (int64_t)step->growth.added_count);
        document_put_flag(item, "may_be_missing", step->growth.may_be_missing);
    }
}

static void put_positions(json_object *object, const char *name, PositionList positions)
{
    json_object *array = document_put_array(object, name);
    for (size_t i = 0; i < positions.count; i++) {
        json_object *item = document_append_object(array);
        document_put_text(item, "topic", positions.items[i].topic);
        document_put_number(item, "partition", positions.items[i].partition);
        document_put_number(item, "offset", positions.items[i].offset);
    }
}

static void encode_bounds(json_object *document, const Bounds *bounds)
{
    if (bounds->awaited_starts.count == 0 && bounds->ending_source_count == 0)
        return;
    json_object *object = document_put_object(document, "bounds");
    put_positions(object, "awaited_starts", bounds->awaited_starts);
    put_texts(object, "ending_sources", bounds->ending_sources, bounds->ending_source_count);
    put_positions(object, "end_offsets", bounds->ends);
}

static void encode_tuning(json_object *document, const ClientTuning *tuning)
{
    if (client_tuning_is_empty(tuning))
        return;
    json_object *object = document_put_object(document, "client_settings");
    Arena arena = {0};
    for (size_t i = 0; i < CLIENT_SETTING_COUNT; i++) {
        if (tuning->is_set[i])
            document_put_text(object, client_setting_name(i),
                              client_tuning_value(tuning, i, &arena));
    }
    arena_free(&arena);
}

static void encode_query(json_object *document, const Command *command)
{
    document_put_number(document, "plan_version", command->plan_version);
    document_put_number(document, "incarnation", (int64_t)command->incarnation);
    if (command->starts_paused)
        document_put_flag(document, "paused", true);
    json_object *settings = document_put_array(document, "settings");
    for (size_t i = 0; i < command->setting_count; i++) {
        json_object *setting = document_append_object(settings);
        document_put_text(setting, "name", command->settings[i].name);
        document_put_text(setting, "value", command->settings[i].value);
    }
    put_positions(document, "start_offsets", (PositionList){command->starts, command->start_count});
    encode_bounds(document, &command->bounds);
    encode_tuning(document, &command->tuning);
    command_functions_encode(document, command->functions);
    if (command->layout != NULL)
        encode_layout(document_put_object(document, "layout"), command->layout);
    if (command->former_source_count > 0)
        put_texts(document, "former_sources", command->former_sources,
                  command->former_source_count);
}

const char *command_encode(const Command *command, Arena *arena)
{
    json_object *document = document_object();
    document_put_number(document, "version", COMMAND_VERSION);
    document_put_text(document, "kind", kinds[command->kind].name);
    document_put_number(document, "id", (int64_t)command->id);
    document_put_number(document, "validated_against", command->validated_against);
    document_put_text(document, "statement", command->statement);
    if (kinds[command->kind].has_sql)
        document_put_text(document, "sql", command->sql);
    if (kinds[command->kind].has_name)
        document_put_text(document, "name", command->name);
    if (command->replaces)
        document_put_flag(document, "replaces", true);
    if (command->kind == COMMAND_CREATE_QUERY)
        encode_query(document, command);
    command_schemas_encode(document, &command->schemas);
    const char *text = arena_copy_text(arena, document_print(document));
    json_object_put(document);
    return text;
}

static Status get_member(json_object *object, const char *name, json_type type,
                         json_object **member, Error *err)
{
    if (json_object_object_get_ex(object, name, member) && json_object_is_type(*member, type))
        return STATUS_OK;
    return error_set(err, ERROR_RECORD, "it has no %s named \"%s\"", json_type_to_name(type), name);
}

static Status get_number(json_object *object, const char *name, int64_t *number, Error *err)
{
    json_object *member;
    TRY(get_member(object, name, json_type_int, &member, err));
    *number = json_object_get_int64(member);
    return STATUS_OK;
}

static Status get_text(json_object *object, const char *name, Arena *arena, const char **text,
                       Error *err)
{
    json_object *member;
    TRY(get_member(object, name, json_type_string, &member, err));
    *text = arena_copy_text(arena, json_object_get_string(member));
    return STATUS_OK;
}

/* One that is left out is false. */
static bool get_flag(json_object *object, const char *name)
{
    return json_object_get_boolean(json_object_object_get(object, name));
}

static Status get_texts(json_object *object, const char *name, Arena *arena,
                        const char *const **texts, size_t *count, Error *err)
{
    json_object *array;
    TRY(get_member(object, name, json_type_array, &array, err));
    *count = json_object_array_length(array);
    const char **copies = ARENA_ARRAY(arena, const char *, *count);
    *texts = copies;
    for (size_t i = 0; i < *count; i++) {
        json_object *item = json_object_array_get_idx(array, i);
        if (!json_object_is_type(item, json_type_string))
            return error_set(err, ERROR_RECORD, "\"%s\" holds more than strings", name);
        copies[i] = arena_copy_text(arena, json_object_get_string(item));
    }
    return STATUS_OK;
}

static Status check_version(json_object *document, const char *name, int known, Error *err)
{
    int64_t version;
    TRY(get_number(document, name, &version, err));
    if (version <= known)
        return STATUS_OK;
    error_fill(err, ERROR_UNAVAILABLE, (Span){0},
               "it has %s %" PRId64 ", and this weir knows only %s %d", name, version, name, known);
    return error_hint(err, "A newer weir wrote it. Upgrade this server.");
}

static Status decode_settings(json_object *document, Arena *arena, Command *command, Error *err)
{
    json_object *array;
    TRY(get_member(document, "settings", json_type_array, &array, err));
    command->setting_count = json_object_array_length(array);
    LogSetting *settings = ARENA_ARRAY(arena, LogSetting, command->setting_count);
    command->settings = settings;
    for (size_t i = 0; i < command->setting_count; i++) {
        json_object *setting = json_object_array_get_idx(array, i);
        TRY(get_text(setting, "name", arena, &settings[i].name, err));
        TRY(get_text(setting, "value", arena, &settings[i].value, err));
    }
    return STATUS_OK;
}

static Status get_positions(json_object *object, const char *name, Arena *arena,
                            const LogPosition **positions, size_t *count, Error *err)
{
    json_object *array;
    TRY(get_member(object, name, json_type_array, &array, err));
    *count = json_object_array_length(array);
    LogPosition *copies = ARENA_ARRAY(arena, LogPosition, *count);
    *positions = copies;
    for (size_t i = 0; i < *count; i++) {
        json_object *item = json_object_array_get_idx(array, i);
        int64_t partition;
        TRY(get_text(item, "topic", arena, &copies[i].topic, err));
        TRY(get_number(item, "partition", &partition, err));
        TRY(get_number(item, "offset", &copies[i].offset, err));
        if (partition < 0 || partition >= INT32_MAX || copies[i].offset < 0)
            return error_set(err, ERROR_RECORD, "one of \"%s\" is out of range", name);
        copies[i].partition = (int32_t)partition;
    }
    return STATUS_OK;
}

static Status decode_bounds(json_object *document, Arena *arena, Bounds *bounds, Error *err)
{
    json_object *object;
    if (!json_object_object_get_ex(document, "bounds", &object))
        return STATUS_OK;
    TRY(get_positions(object, "awaited_starts", arena, &bounds->awaited_starts.items,
                      &bounds->awaited_starts.count, err));
    TRY(get_texts(object, "ending_sources", arena, &bounds->ending_sources,
                  &bounds->ending_source_count, err));
    return get_positions(object, "end_offsets", arena, &bounds->ends.items, &bounds->ends.count,
                         err);
}

static Status decode_tuning(json_object *document, Arena *arena, ClientTuning *tuning, Error *err)
{
    json_object *object = json_object_object_get(document, "client_settings");
    for (size_t i = 0; i < CLIENT_SETTING_COUNT; i++) {
        const char *name = client_setting_name(i);
        const char *value;
        if (!json_object_object_get_ex(object, name, NULL))
            continue;
        TRY(get_text(object, name, arena, &value, err));
        if (client_tuning_set(tuning, name, value, err) != STATUS_OK) {
            err->kind = ERROR_RECORD;
            return STATUS_ERROR;
        }
    }
    return STATUS_OK;
}

static Status decode_step(json_object *item, Arena *arena, StepLayout *step, Error *err)
{
    int64_t input;
    int64_t added;
    TRY(get_text(item, "step", arena, &step->step, err));
    TRY(get_number(item, "input", &input, err));
    TRY(get_texts(item, "columns", arena, &step->columns, &step->column_count, err));
    TRY(get_number(item, "added", &added, err));
    if (input < 0 || added < 0 || (size_t)added > step->column_count)
        return error_set(err, ERROR_RECORD, "the layout of %s is out of range", step->step);
    step->input = (size_t)input;
    step->growth = (PlanGrowth){(size_t)added, get_flag(item, "may_be_missing")};
    return STATUS_OK;
}

static Status decode_layout(json_object *object, Arena *arena, Command *command, Error *err)
{
    json_object *steps;
    TRY(get_member(object, "steps", json_type_array, &steps, err));
    Layout *layout = ARENA_NEW(arena, Layout);
    layout->refiltered = get_flag(object, "refiltered");
    layout->step_count = json_object_array_length(steps);
    layout->steps = ARENA_ARRAY(arena, StepLayout, layout->step_count);
    command->layout = layout;
    for (size_t i = 0; i < layout->step_count; i++)
        TRY(decode_step(json_object_array_get_idx(steps, i), arena, &layout->steps[i], err));
    return STATUS_OK;
}

static Status decode_query(json_object *document, Arena *arena, Command *command, Error *err)
{
    TRY(check_version(document, "plan_version", PLAN_VERSION, err));
    command->plan_version = json_object_get_int(json_object_object_get(document, "plan_version"));
    int64_t incarnation;
    TRY(get_number(document, "incarnation", &incarnation, err));
    command->incarnation = (uint64_t)incarnation;
    command->starts_paused = get_flag(document, "paused");
    json_object *layout;
    if (json_object_object_get_ex(document, "layout", &layout))
        TRY(decode_layout(layout, arena, command, err));
    if (json_object_object_get_ex(document, "former_sources", NULL))
        TRY(get_texts(document, "former_sources", arena, &command->former_sources,
                      &command->former_source_count, err));
    TRY(command_functions_decode(document, arena, &command->functions, err));
    TRY(decode_settings(document, arena, command, err));
    TRY(decode_bounds(document, arena, &command->bounds, err));
    TRY(decode_tuning(document, arena, &command->tuning, err));
    return get_positions(document, "start_offsets", arena, &command->starts, &command->start_count,
                         err);
}

static Status decode_kind(json_object *document, Arena *arena, CommandKind *kind, Error *err)
{
    const char *name;
    TRY(get_text(document, "kind", arena, &name, err));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(name, kinds[i].name) == 0) {
            *kind = (CommandKind)i;
            return STATUS_OK;
        }
    }
    return error_set(err, ERROR_RECORD, "its kind, \"%s\", is unknown", name);
}

static Status decode_document(json_object *document, Arena *arena, Command *command, Error *err)
{
    TRY(check_version(document, "version", COMMAND_VERSION, err));
    TRY(decode_kind(document, arena, &command->kind, err));
    int64_t id;
    TRY(get_number(document, "id", &id, err));
    command->id = (uint64_t)id;
    TRY(get_number(document, "validated_against", &command->validated_against, err));
    TRY(get_text(document, "statement", arena, &command->statement, err));
    if (kinds[command->kind].has_sql)
        TRY(get_text(document, "sql", arena, &command->sql, err));
    if (kinds[command->kind].has_name)
        TRY(get_text(document, "name", arena, &command->name, err));
    command->replaces = get_flag(document, "replaces");
    if (command->kind == COMMAND_CREATE_QUERY)
        TRY(decode_query(document, arena, command, err));
    return command_schemas_decode(document, arena, &command->schemas, err);
}

Status command_decode(Bytes text, Arena *arena, Command *command, Error *err)
{
    *command = (Command){0};
    json_object *document = NULL;
    if (text.length > 0 && text.length < INT_MAX) {
        json_tokener *tokener = json_tokener_new();
        CHECK(tokener != NULL);
        document = json_tokener_parse_ex(tokener, text.data, (int)text.length);
        json_tokener_free(tokener);
    }
    if (document == NULL)
        return error_set(err, ERROR_RECORD, "it is not a JSON object");
    Status status = decode_document(document, arena, command, err);
    json_object_put(document);
    return status;
}
