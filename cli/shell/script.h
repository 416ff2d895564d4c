/* script.h: runs a text of statements and of the shell's own commands, such as `exit`. */
#pragma once

#include "cli/shell/session.h"

typedef enum ScriptOutcome {
    SCRIPT_SUCCEEDED,
    SCRIPT_FAILED, /* The error has been shown, and nothing after it was run. */
    SCRIPT_EXITED, /* It asked the shell to end, or nobody is reading the results any more. */
} ScriptOutcome;

/* `path` names the text in errors, and may be NULL. */
ScriptOutcome shell_script_run(Session *session, const char *path, Bytes text);

/* False if the text ends in the middle of a statement. */
bool shell_script_is_complete(Bytes text);
