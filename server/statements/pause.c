/* pause.c: PAUSE and RESUME. Either is harmless on a query that is already so. */
#include "server/statements/handlers.h"

Status run_pause_or_resume(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    bool pauses = statement->kind == AST_PAUSE;
    Command command = {
        .kind = pauses ? COMMAND_PAUSE_ALL : COMMAND_RESUME_ALL,
        .statement = statement->text,
        .name = "ALL",
    };
    if (statement->name.text != NULL) {
        Entry *entry;
        TRY(snapshot_require_query(execution->snapshot, &statement->name, &entry, err));
        command.kind = pauses ? COMMAND_PAUSE : COMMAND_RESUME;
        command.name = entry_query_id(entry);
    }
    CommandStatus answer = {
        .command_id = arena_format(&execution->arena, "%s/%s/execute", pauses ? "pause" : "resume",
                                   command.name),
        .message = pauses ? "Query paused." : "Query resumed.",
    };
    return execution_submit_and_answer(execution, &command, answer, err);
}
