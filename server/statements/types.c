/* types.c: custom types. The parser writes one out wherever it is used, so nothing depends on it
 * afterwards. */
#include "base/suggest.h"
#include "planner/typing.h"
#include "server/document.h"
#include "server/statements/description.h"
#include "server/statements/handlers.h"

enum {
    /* A type may hold another twice, so a few short statements could fill the memory. */
    LONGEST_TYPE_BYTES = 256 * 1024
};

static Status answer_type_exists(Execution *execution, const CustomType *holder, Error *err)
{
    const AstStatement *statement = execution->statement;
    if (!statement->if_not_exists) {
        error_fill(err, ERROR_STATEMENT, statement->name.span, "a type named %s already exists",
                   holder->name);
        return error_hint(err, "DROP it first, choose another name, or add IF NOT EXISTS.");
    }
    execution_answer_warning(
        execution, arena_format(&execution->arena,
                                "Cannot add type `%s`: A type with the same name already exists.",
                                holder->name));
    return STATUS_OK;
}

Status run_create_type(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    const char *name = statement->name.text;
    const CustomType *holder = snapshot_find_type(execution->snapshot, name);
    if (holder != NULL)
        return answer_type_exists(execution, holder, err);

    Arena *arena = &execution->arena;
    const Type *type;
    TRY(typer_resolve_type(arena, statement->type, &type, err));
    const char *written_out = type_text(arena, type);
    if (strlen(written_out) > LONGEST_TYPE_BYTES)
        return error_at(err, statement->type->span, "written out, the type is longer than 256 KiB");
    Buffer sql = {0};
    buffer_append_text(&sql, "CREATE TYPE ");
    name_print_quoted(&sql, name);
    buffer_append_format(&sql, " AS %s;", written_out);
    Command command = {
        .kind = COMMAND_CREATE_TYPE,
        .statement = statement->text,
        .sql = arena_copy_text(arena, buffer_text(&sql)),
    };
    buffer_free(&sql);
    CommandStatus answer = {
        .command_id = arena_format(arena, "type/%s/create", name),
        .message = arena_format(arena, "Registered custom type with name '%s' and SQL type %s",
                                name, written_out),
    };
    return execution_submit_and_answer(execution, &command, answer, err);
}

static Status refuse_unknown_type(const Snapshot *snapshot, AstName name, Error *err)
{
    Suggestion suggestion = {.typed = name.text};
    for (size_t i = 0; i < snapshot->types.count; i++)
        suggestion_offer(&suggestion, snapshot->types.items[i].name);
    error_fill(err, ERROR_STATEMENT, name.span, "the type %s does not exist", name.text);
    error_fill_hint(err, "SHOW TYPES lists the custom types.");
    return suggestion_hint(&suggestion, err);
}

Status run_drop_type(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    const char *name = statement->name.text;
    Arena *arena = &execution->arena;
    CommandStatus answer = {.command_id = arena_format(arena, "type/%s/drop", name)};
    if (snapshot_find_type(execution->snapshot, name) != NULL) {
        Command command = {.kind = COMMAND_DROP_TYPE, .statement = statement->text, .name = name};
        answer.message = arena_format(arena, "Dropped type '%s'", name);
        return execution_submit_and_answer(execution, &command, answer, err);
    }
    if (!statement->if_exists)
        return refuse_unknown_type(execution->snapshot, statement->name, err);
    answer.message = arena_format(arena, "Type '%s' does not exist", name);
    answer.sequence_number = execution->snapshot->accepted_offset;
    execution_answer_status(execution, &answer);
    return STATUS_OK;
}

Status run_show_types(Execution *execution, Error *err)
{
    (void)err;
    json_object *types = document_put_object(execution_answer(execution, "type_list"), "types");
    for (size_t i = 0; i < execution->snapshot->types.count; i++) {
        const CustomType *custom = &execution->snapshot->types.items[i];
        description_fill_schema(document_put_object(types, custom->name), custom->type);
    }
    return STATUS_OK;
}
