#include "server/command.h"

#include <inttypes.h>
#include <limits.h>

#include "base/check.h"
#include "planner/plan.h"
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
};

static void encode_query(json_object *document, const Command *command)
{
    document_put_number(document, "plan_version", PLAN_VERSION);
    document_put_number(document, "incarnation", (int64_t)command->incarnation);
    if (command->starts_paused)
        document_put_flag(document, "paused", true);
    json_object *settings = document_put_array(document, "settings");
    for (size_t i = 0; i < command->setting_count; i++) {
        json_object *setting = document_append_object(settings);
        document_put_text(setting, "name", command->settings[i].name);
        document_put_text(setting, "value", command->settings[i].value);
    }
    json_object *starts = document_put_array(document, "start_offsets");
    for (size_t i = 0; i < command->start_count; i++) {
        json_object *start = document_append_object(starts);
        document_put_text(start, "topic", command->starts[i].topic);
        document_put_number(start, "partition", command->starts[i].partition);
        document_put_number(start, "offset", command->starts[i].offset);
    }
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

static Status decode_starts(json_object *document, Arena *arena, Command *command, Error *err)
{
    json_object *array;
    TRY(get_member(document, "start_offsets", json_type_array, &array, err));
    command->start_count = json_object_array_length(array);
    LogPosition *starts = ARENA_ARRAY(arena, LogPosition, command->start_count);
    command->starts = starts;
    for (size_t i = 0; i < command->start_count; i++) {
        json_object *start = json_object_array_get_idx(array, i);
        int64_t partition;
        TRY(get_text(start, "topic", arena, &starts[i].topic, err));
        TRY(get_number(start, "partition", &partition, err));
        TRY(get_number(start, "offset", &starts[i].offset, err));
        if (partition < 0 || partition > INT32_MAX || starts[i].offset < 0)
            return error_set(err, ERROR_RECORD, "a start offset is out of range");
        starts[i].partition = (int32_t)partition;
    }
    return STATUS_OK;
}

static Status decode_query(json_object *document, Arena *arena, Command *command, Error *err)
{
    TRY(check_version(document, "plan_version", PLAN_VERSION, err));
    int64_t incarnation;
    TRY(get_number(document, "incarnation", &incarnation, err));
    command->incarnation = (uint64_t)incarnation;
    command->starts_paused = json_object_get_boolean(json_object_object_get(document, "paused"));
    TRY(decode_settings(document, arena, command, err));
    return decode_starts(document, arena, command, err);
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
