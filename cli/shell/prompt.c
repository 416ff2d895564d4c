#include "cli/shell/prompt.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>

#include "base/check.h"
#include "cli/shell/script.h"
#include "cli/terminal/signals.h"

enum {
    HISTORY_ENTRIES = 1000
};

typedef struct Prompt {
    Session *session;
    EditLine *editor;
    History *history;
    char *history_path; /* NULL if history is not saved. */
    Buffer entry;       /* The lines of a statement that has not ended yet. */
} Prompt;

static const char *prompt_text(EditLine *editor)
{
    void *context = NULL;
    CHECK(el_get(editor, EL_CLIENTDATA, &context) == 0);
    const Prompt *prompt = context;
    return prompt->entry.length == 0 ? "weir> " : "   -> ";
}

static void open_history(Prompt *prompt)
{
    HistEvent event;
    prompt->history = history_init();
    CHECK(prompt->history != NULL);
    CHECK(history(prompt->history, &event, H_SETSIZE, HISTORY_ENTRIES) >= 0);
    CHECK(history(prompt->history, &event, H_SETUNIQUE, 1) >= 0);
    const char *home = getenv("HOME");
    if (home == NULL || home[0] == '\0')
        return;
    prompt->history_path = memory_format("%s/.weir_history", home);
    history(prompt->history, &event, H_LOAD, prompt->history_path); /* There may be none yet. */
}

static Status open_editor(Prompt *prompt, Error *err)
{
    /* libedit drops what its locale cannot decode, and SQL is UTF-8 whatever the user's locale. */
    if (setlocale(LC_CTYPE, "C.UTF-8") == NULL)
        setlocale(LC_CTYPE, "");
    EditLine *editor = el_init("weir", stdin, stderr, stderr);
    if (editor == NULL)
        return error_set(err, ERROR_INTERNAL, "cannot set up the terminal");
    prompt->editor = editor;
    CHECK(el_set(editor, EL_CLIENTDATA, prompt) == 0);
    CHECK(el_set(editor, EL_PROMPT, prompt_text) == 0);
    CHECK(el_set(editor, EL_EDITOR, "emacs") == 0);
    CHECK(el_set(editor, EL_SIGNAL, 1) == 0);
    CHECK(el_set(editor, EL_HIST, history, prompt->history) == 0);
    CHECK(el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL) == 0);
    CHECK(el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL) == 0);
    CHECK(el_set(editor, EL_BIND, "^I", "ed-insert", NULL) == 0); /* Pasted SQL has tabs. */
    el_source(editor, NULL);                                      /* ~/.editrc is optional. */
    return STATUS_OK;
}

static void remember(Prompt *prompt, Bytes entry)
{
    while (entry.length > 0 && strchr(" \t\n", entry.data[entry.length - 1]) != NULL)
        entry.length--;
    if (entry.length == 0)
        return;
    HistEvent event;
    char *text = memory_format("%.*s", (int)entry.length, entry.data);
    CHECK(history(prompt->history, &event, H_ENTER, text) >= 0);
    free(text);
    if (prompt->history_path != NULL &&
        history(prompt->history, &event, H_SAVE, prompt->history_path) < 0) {
        char *warning = memory_format("cannot save the history in %s", prompt->history_path);
        output_warning(prompt->session->output, warning);
        free(warning);
        free(prompt->history_path);
        prompt->history_path = NULL;
    }
}

/* False when the user leaves. */
static bool take_line(Prompt *prompt)
{
    int length = 0;
    signals_resume();
    errno = 0;
    const char *line = el_gets(prompt->editor, &length);
    if (line == NULL) {
        bool was_interrupted = errno == EINTR || signals_interrupted();
        fputs("\n", stderr);
        prompt->entry.length = 0;
        return was_interrupted;
    }
    buffer_append_text(&prompt->entry, line);
    Bytes entry = buffer_bytes(&prompt->entry);
    if (!shell_script_is_complete(entry))
        return true;
    remember(prompt, entry);
    ScriptOutcome outcome = shell_script_run(prompt->session, NULL, entry);
    prompt->entry.length = 0;
    return outcome != SCRIPT_EXITED && prompt->session->output->write_errno == 0;
}

Status prompt_run(Session *session, Error *err)
{
    Prompt prompt = {.session = session};
    open_history(&prompt);
    Status status = open_editor(&prompt, err);
    if (status == STATUS_OK) {
        fprintf(stderr, "Connected to %s. Type help for a start, or exit to leave.\n",
                client_name(session->client));
        while (!signals_terminated() && take_line(&prompt))
            continue;
        el_end(prompt.editor);
    }
    history_end(prompt.history);
    free(prompt.history_path);
    buffer_free(&prompt.entry);
    return status;
}
