#include "cli/shell/history.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/check.h"

#define BLANKS " \t\r\n"

enum {
    HISTORY_ENTRIES = 1000,
    OWNER_ONLY = 0600,
};

struct ShellHistory {
    Output *output;
    History *entries;
    char *path; /* NULL if nothing is saved. */
};

static History *load_entries(const char *path)
{
    HistEvent event;
    History *entries = history_init();
    CHECK(entries != NULL);
    CHECK(history(entries, &event, H_SETSIZE, HISTORY_ENTRIES) >= 0);
    CHECK(history(entries, &event, H_SETUNIQUE, 1) >= 0);
    if (path != NULL)
        history(entries, &event, H_LOAD, path); /* There may be none yet. */
    return entries;
}

static char *find_path(void)
{
    const char *chosen = getenv("WEIR_HISTORY");
    if (chosen != NULL)
        return chosen[0] != '\0' ? memory_copy_text(chosen) : NULL;
    const char *home = getenv("HOME");
    return home != NULL && home[0] != '\0' ? memory_format("%s/.weir_history", home) : NULL;
}

ShellHistory *shell_history_open(Output *output)
{
    ShellHistory *kept = MEMORY_NEW(ShellHistory);
    kept->output = output;
    kept->path = find_path();
    kept->entries = load_entries(kept->path);
    return kept;
}

void shell_history_close(ShellHistory *kept)
{
    history_end(kept->entries);
    free(kept->path);
    free(kept);
}

History *shell_history_entries(const ShellHistory *kept)
{
    return kept->entries;
}

/* As in user:password@host. */
static bool has_credentials(const char *text)
{
    for (const char *colon = text; (colon = strchr(colon, ':')) != NULL; colon++) {
        if (colon[strcspn(colon, "@'\"" BLANKS)] == '@')
            return true;
    }
    return false;
}

bool shell_history_is_private(Bytes entry)
{
    static const char *const signs[] = {
        "passw",      "passphrase",  "pwd",         "secret",      "token",        "credential",
        "jaas",       "user.info",   "api.key",     "api_key",     "apikey",       "access.key",
        "access_key", "private.key", "private_key", "private key", "keystore.key", "authorization",
    };
    char *text = memory_format("%.*s", (int)entry.length, entry.data);
    bool is_private = text[0] == ' ' || has_credentials(text);
    bool has_literal = strchr(text, '\'') != NULL;
    for (size_t i = 0; i < COUNT_OF(signs) && has_literal && !is_private; i++)
        is_private = strcasestr(text, signs[i]) != NULL;
    free(text);
    return is_private;
}

/* The file is read again under a lock, so that shells side by side keep each other's entries. */
static bool append_locked(int file, const char *path, const char *text)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode)) /* Such as /dev/null. */
        return true;
    if (fchmod(file, OWNER_ONLY) != 0 || flock(file, LOCK_EX) != 0)
        return false;
    HistEvent event;
    History *entries = load_entries(path);
    bool is_saved =
        history(entries, &event, H_ENTER, text) >= 0 && history(entries, &event, H_SAVE, path) >= 0;
    history_end(entries);
    return is_saved;
}

static void save(ShellHistory *kept, const char *text)
{
    int file = open(kept->path, O_RDWR | O_CREAT | O_CLOEXEC, OWNER_ONLY);
    if (file < 0 || !append_locked(file, kept->path, text)) {
        char *warning = memory_format("cannot save the history in %s", kept->path);
        output_warning(kept->output, warning);
        free(warning);
        free(kept->path);
        kept->path = NULL;
    }
    if (file >= 0)
        close(file);
}

void shell_history_add(ShellHistory *kept, Bytes entry)
{
    while (entry.length > 0 && strchr(BLANKS, entry.data[entry.length - 1]) != NULL)
        entry.length--;
    if (entry.length == 0)
        return;
    HistEvent event;
    char *text = memory_format("%.*s", (int)entry.length, entry.data);
    CHECK(history(kept->entries, &event, H_ENTER, text) >= 0);
    if (kept->path != NULL && !shell_history_is_private(entry))
        save(kept, text);
    free(text);
}

void shell_history_show(const ShellHistory *kept)
{
    enum {
        MARGIN = 6 /* So that an entry's later lines stand as they did under the prompt. */
    };
    Terminal terminal = output_remark_terminal(kept->output);
    Buffer text = {0};
    HistEvent event;
    int number = 0;
    for (int found = history(kept->entries, &event, H_LAST); found >= 0;
         found = history(kept->entries, &event, H_PREV)) {
        if (shell_history_is_private(bytes_of(event.str))) /* The list may be spooled. */
            continue;
        buffer_append_format(&text, "%*d  ", MARGIN - 2, ++number);
        terminal_paint_prose(&terminal, &text, (Paragraph){.start_column = MARGIN},
                             bytes_of(event.str));
    }
    output_drawn_remark(kept->output, &text);
}
