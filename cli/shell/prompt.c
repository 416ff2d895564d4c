#include "cli/shell/prompt.h"

#include <locale.h>

#include "cli/shell/editor.h"
#include "cli/shell/script.h"
#include "cli/terminal/signals.h"
#include "cli/version.h"

/* False when the user leaves. */
static bool take_entry(Session *session, Editor *editor, Buffer *entry)
{
    Output *output = session->output;
    signals_resume();
    if (!editor_read(editor, entry))
        return false;
    Bytes text = buffer_bytes(entry);
    shell_history_add(session->history, text);
    if (text.length > 0 && !shell_history_is_private(text)) {
        output_spool(output, bytes_of(EDITOR_PROMPT));
        output_spool(output, text);
    }
    return shell_script_run(session, NULL, text) != SCRIPT_EXITED && output->write_errno == 0;
}

Status prompt_run(Session *session, Error *err)
{
    /* libedit drops what its locale cannot decode, and SQL is UTF-8 whatever the user's locale. */
    if (setlocale(LC_CTYPE, "C.UTF-8") == NULL)
        setlocale(LC_CTYPE, "");
    session->history = shell_history_open(session->output);
    Editor *editor = NULL;
    Status status = editor_open(session, &editor, err);
    if (status == STATUS_OK) {
        fprintf(stderr,
                "weir " WEIR_VERSION ", connected to %s\n"
                "End statements with a semicolon. Tab completes; help and exit do as they say.\n",
                client_name(session->client));
        Buffer entry = {0};
        while (!signals_terminated() && take_entry(session, editor, &entry))
            continue;
        buffer_free(&entry);
        editor_close(editor);
    }
    shell_history_close(session->history);
    session->history = NULL;
    return status;
}
