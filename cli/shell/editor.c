#include "cli/shell/editor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>
#include <wchar.h>

#include "base/check.h"
#include "base/utf8.h"
#include "cli/shell/completion.h"
#include "cli/shell/script.h"
#include "cli/terminal/display.h"
#include "cli/terminal/signals.h"
#include "parser/lexer.h"

/* A key's function cannot call one of libedit's, but can push a key that is bound to it. */
#define KEY_ACCEPT L"\033[99~"
#define KEY_OLDER L"\020"
#define KEY_NEWER L"\016"

/* Between these, the terminal marks what is pasted, so that its tabs and lines are only text. */
#define MARK_PASTES "\033[?2004h"
#define UNMARK_PASTES "\033[?2004l"
#define PASTE_START L"\033[200~"
#define PASTE_END "\033[201~"

enum {
    PROMPT_COLUMNS = sizeof EDITOR_PROMPT - 1,
    MOST_LISTED_ROWS = 12,
};

struct Editor {
    Session *session;
    EditLine *line;
    FILE *screen;
    bool is_continuing; /* With no screen to edit on, lines come one at a time. */
    bool is_cancelled;
    Buffer text; /* Of the line, in UTF-8, as of the last take_text. */
    size_t cursor;
};

static Editor *editor_of(EditLine *line)
{
    void *editor = NULL;
    CHECK(el_get(line, EL_CLIENTDATA, &editor) == 0);
    return editor;
}

static const char *prompt_text(EditLine *line)
{
    return editor_of(line)->is_continuing ? "   -> " : EDITOR_PROMPT;
}

static void append_character(Buffer *out, wchar_t character)
{
    out->length += utf8_encode((uint32_t)character, buffer_reserve(out, UTF8_MAX_BYTES));
}

static Editor *take_text(EditLine *line)
{
    Editor *editor = editor_of(line);
    const LineInfoW *info = el_wline(line);
    editor->text.length = 0;
    editor->cursor = 0;
    for (const wchar_t *at = info->buffer; at < info->lastchar; at++) {
        append_character(&editor->text, *at);
        if (at < info->cursor)
            editor->cursor = editor->text.length;
    }
    return editor;
}

static Bytes before_cursor(const Editor *editor)
{
    return (Bytes){buffer_bytes(&editor->text).data, editor->cursor};
}

/* Whether the line with the cursor has only spaces before it. */
static bool is_in_margin(const Editor *editor)
{
    Bytes text = before_cursor(editor);
    while (text.length > 0 && text.data[text.length - 1] == ' ')
        text.length--;
    return text.length == 0 || text.data[text.length - 1] == '\n';
}

/* No one types so fast: it is a paste that the terminal did not mark. */
static bool is_more_waiting(void)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

static unsigned char insert(EditLine *line, const char *text)
{
    return el_insertstr(line, text) == 0 ? CC_REFRESH : CC_ERROR;
}

/* Notes below the entry */

/* The row of the screen, from the prompt's, on which the text ends. */
static size_t last_row(Bytes text, size_t columns)
{
    size_t row = 0;
    size_t column = PROMPT_COLUMNS;
    for (const char *end; (end = memchr(text.data, '\n', text.length)) != NULL; column = 0) {
        Bytes first = {text.data, (size_t)(end - text.data)};
        row += (column + display_width(first)) / columns + 1;
        text = bytes_after(text, first.length + 1);
    }
    return row + (column + display_width(text)) / columns;
}

/* The entry is drawn again after the note, which is freed. */
static unsigned char show_note(Editor *editor, const Terminal *terminal, Buffer *note)
{
    size_t rows_below = last_row(buffer_bytes(&editor->text), terminal->columns) -
                        last_row(before_cursor(editor), terminal->columns);
    for (size_t i = 0; i <= rows_below; i++)
        fputs("\n", editor->screen);
    fputs(buffer_text(note), editor->screen);
    buffer_free(note);
    CHECK(el_set(editor->line, EL_REFRESH) == 0);
    return CC_NORM;
}

/* Completing */

static Bytes label_of(const char *choice)
{
    Bytes label = bytes_of(choice);
    label.length -= choice[label.length - 1] == ' ';
    return label;
}

static unsigned char list_choices(Editor *editor, const Completion *completion)
{
    Terminal terminal = terminal_of(fileno(editor->screen));
    size_t width = 0;
    for (size_t i = 0; i < completion->choices.count; i++) {
        size_t needed = display_width(label_of(completion->choices.items[i])) + 2;
        width = needed > width ? needed : width;
    }
    size_t across = width > 0 && terminal.columns > width ? terminal.columns / width : 1;
    size_t count = completion->choices.count;
    size_t shown = count < across * MOST_LISTED_ROWS ? count : across * MOST_LISTED_ROWS;
    Buffer note = {0};
    for (size_t i = 0; i < shown; i++) {
        Bytes label = label_of(completion->choices.items[i]);
        terminal_paint(&terminal, &note, STYLE_ACCENT, label);
        if ((i + 1) % across == 0 || i + 1 == shown)
            buffer_append_byte(&note, '\n');
        else
            display_repeat(&note, ' ', width - display_width(label));
    }
    if (shown < count)
        buffer_append_format(&note, "and %zu more\n", count - shown);
    return show_note(editor, &terminal, &note);
}

static unsigned char apply_completion(Editor *editor, const Completion *completion, Arena *arena)
{
    if (completion->choices.count == 0)
        return CC_ERROR;
    Bytes start = completion_common_start(completion);
    if (completion->choices.count > 1 && start.length <= completion->word.length)
        return list_choices(editor, completion);
    if (buffer_text(&editor->text)[editor->cursor] == ' ' && start.data[start.length - 1] == ' ')
        start.length--;
    el_deletestr(editor->line, (int)utf8_count(completion->word));
    return insert(editor->line, arena_copy_bytes(arena, start).data);
}

static unsigned char on_tab(EditLine *line, wint_t key)
{
    (void)key;
    Editor *editor = take_text(line);
    if (is_more_waiting())
        return insert(line, "\t");
    if (editor->cursor > 0 && is_in_margin(editor))
        return insert(line, "  ");
    Arena arena = {0};
    Completion completion = completion_find(editor->session->client, buffer_bytes(&editor->text),
                                            editor->cursor, &arena);
    unsigned char result = apply_completion(editor, &completion, &arena);
    arena_free(&arena);
    return result;
}

/* Ending lines and entries */

static bool ends_in_quotes(Bytes text)
{
    Lexer lexer = lexer_of(sql_piece_of(text));
    int kind;
    do {
        kind = lexer_next(&lexer).kind;
    } while (kind != TOKEN_UNCLOSED && kind != TOKEN_END_OF_TEXT);
    return kind == TOKEN_UNCLOSED;
}

/* A typed line starts under the first, unless the spaces would become part of a string. */
static unsigned char on_new_line(EditLine *line, wint_t key)
{
    (void)key;
    bool is_verbatim = is_more_waiting() || ends_in_quotes(before_cursor(take_text(line)));
    char text[PROMPT_COLUMNS + 2];
    snprintf(text, sizeof text, "\n%*s", is_verbatim ? 0 : PROMPT_COLUMNS, "");
    return insert(line, text);
}

static unsigned char on_enter(EditLine *line, wint_t key)
{
    Editor *editor = take_text(line);
    Bytes text = buffer_bytes(&editor->text);
    if (shell_script_is_complete(text)) {
        el_wpush(line, KEY_ACCEPT);
        return CC_NORM;
    }
    if (editor->cursor < text.length || !is_in_margin(editor) || is_more_waiting() ||
        ends_in_quotes(text))
        return on_new_line(line, key);
    Terminal terminal = terminal_of(fileno(editor->screen));
    Buffer note = {0};
    terminal_paint_prose(&terminal, &note, (Paragraph){.style = STYLE_FAINT},
                         bytes_of("End the statement with a semicolon, or drop it with Ctrl-C."));
    return show_note(editor, &terminal, &note);
}

static unsigned char on_cancel(EditLine *line, wint_t key)
{
    (void)key;
    editor_of(line)->is_cancelled = true;
    el_wpush(line, KEY_ACCEPT);
    return CC_NORM;
}

/* Between entries, and while suspended, the terminal is as other programs expect it. If it has
 * gone, the next read tells of that. */
static void hold_terminal(EditLine *line, bool is_held)
{
    FILE *screen = editor_of(line)->screen;
    Terminal terminal = terminal_of(fileno(screen));
    if (terminal.is_present)
        el_set(line, EL_PREP_TERM, is_held);
    if (terminal.takes_escapes)
        fputs(is_held ? MARK_PASTES : UNMARK_PASTES, screen);
    fflush(screen);
}

static unsigned char on_suspend(EditLine *line, wint_t key)
{
    (void)key;
    hold_terminal(line, false);
    kill(0, SIGTSTP); /* To the whole job, as the terminal would send it. */
    hold_terminal(line, true);
    CHECK(el_set(line, EL_REFRESH) == 0);
    return CC_NORM;
}

static unsigned char on_paste(EditLine *line, wint_t key)
{
    (void)key;
    size_t end_length = strlen(PASTE_END);
    Buffer pasted = {0};
    wchar_t character;
    while (el_wgetc(line, &character) == 1) {
        append_character(&pasted, character == L'\r' ? L'\n' : character);
        if (pasted.length >= end_length &&
            strcmp(buffer_text(&pasted) + pasted.length - end_length, PASTE_END) == 0) {
            pasted.length -= end_length;
            break;
        }
    }
    unsigned char result = pasted.length > 0 ? insert(line, buffer_text(&pasted)) : CC_NORM;
    buffer_free(&pasted);
    return result;
}

/* Moving among lines */

static const wchar_t *line_start(const LineInfoW *info, const wchar_t *at)
{
    while (at > info->buffer && at[-1] != L'\n')
        at--;
    return at;
}

static const wchar_t *line_end(const LineInfoW *info, const wchar_t *at)
{
    while (at < info->lastchar && *at != L'\n')
        at++;
    return at;
}

static unsigned char move_to(EditLine *line, const wchar_t *target)
{
    el_cursor(line, (int)(target - el_wline(line)->cursor));
    return CC_CURSOR;
}

/* To the cursor's column, on the line that holds `within`. */
static unsigned char move_to_line(EditLine *line, const wchar_t *within)
{
    const LineInfoW *info = el_wline(line);
    const wchar_t *from = line_start(info, info->cursor);
    const wchar_t *start = line_start(info, within);
    ptrdiff_t column = info->cursor - from + (from == info->buffer ? PROMPT_COLUMNS : 0) -
                       (start == info->buffer ? PROMPT_COLUMNS : 0);
    ptrdiff_t length = line_end(info, start) - start;
    return move_to(line, start + (column < 0 ? 0 : column < length ? column : length));
}

static unsigned char on_up(EditLine *line, wint_t key)
{
    (void)key;
    const LineInfoW *info = el_wline(line);
    const wchar_t *start = line_start(info, info->cursor);
    if (start > info->buffer)
        return move_to_line(line, start - 1);
    el_wpush(line, KEY_OLDER);
    return CC_NORM;
}

static unsigned char on_down(EditLine *line, wint_t key)
{
    (void)key;
    const LineInfoW *info = el_wline(line);
    const wchar_t *end = line_end(info, info->cursor);
    if (end < info->lastchar)
        return move_to_line(line, end + 1);
    el_wpush(line, KEY_NEWER);
    return CC_NORM;
}

static unsigned char on_home(EditLine *line, wint_t key)
{
    (void)key;
    const LineInfoW *info = el_wline(line);
    const wchar_t *target = line_start(info, info->cursor);
    while (target > info->buffer && target < info->lastchar && *target == L' ')
        target++;
    return move_to(line, target);
}

static unsigned char on_end(EditLine *line, wint_t key)
{
    (void)key;
    const LineInfoW *info = el_wline(line);
    return move_to(line, line_end(info, info->cursor));
}

/* Setting up */

static const struct {
    const wchar_t *name;
    unsigned char (*run)(EditLine *line, wint_t key); /* NULL for one of libedit's own. */
    const wchar_t *keys[5];
} bindings[] = {
    {L"weir-enter", on_enter, {L"^J", L"^M"}},
    {L"weir-new-line", on_new_line, {L"\033\n", L"\033\r"}},
    {L"weir-complete", on_tab, {L"^I"}},
    {L"weir-cancel", on_cancel, {L"^C"}},
    {L"weir-suspend", on_suspend, {L"^Z"}},
    {L"weir-paste", on_paste, {PASTE_START}},
    {L"weir-up", on_up, {L"\033[A", L"\033OA"}},
    {L"weir-down", on_down, {L"\033[B", L"\033OB"}},
    {L"weir-home", on_home, {L"^A", L"\033[H", L"\033OH", L"\033[1~"}},
    {L"weir-end", on_end, {L"^E", L"\033[F", L"\033OF", L"\033[4~"}},
    {L"ed-newline", NULL, {KEY_ACCEPT}},
    {L"ed-delete-next-char", NULL, {L"\033[3~"}},
    {L"ed-delete-prev-word", NULL, {L"^W"}},
    {L"ed-prev-word", NULL, {L"\033[1;5D", L"\033[1;3D"}},
    {L"em-next-word", NULL, {L"\033[1;5C", L"\033[1;3C"}},
    {L"em-inc-search-prev", NULL, {L"^R"}},
};

static void bind_keys(EditLine *line)
{
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        const wchar_t *name = bindings[i].name;
        if (bindings[i].run != NULL)
            CHECK(el_wset(line, EL_ADDFN, name, name, bindings[i].run) == 0);
        for (const wchar_t *const *key = bindings[i].keys; *key != NULL; key++)
            CHECK(el_wset(line, EL_BIND, *key, name, NULL) == 0);
    }
}

Status editor_open(Session *session, Editor **editor, Error *err)
{
    FILE *screen = !isatty(STDERR_FILENO) && isatty(STDOUT_FILENO) ? stdout : stderr;
    EditLine *line = el_init("weir", stdin, screen, stderr);
    if (line == NULL)
        return error_set(err, ERROR_INTERNAL, "cannot set up the terminal");
    *editor = MEMORY_NEW(Editor);
    **editor = (Editor){.session = session, .line = line, .screen = screen};
    CHECK(el_set(line, EL_CLIENTDATA, *editor) == 0);
    CHECK(el_set(line, EL_PROMPT, prompt_text) == 0);
    CHECK(el_set(line, EL_EDITOR, "emacs") == 0);
    CHECK(el_set(line, EL_SIGNAL, 1) == 0);
    CHECK(el_set(line, EL_HIST, history, shell_history_entries(session->history)) == 0);
    /* While editing, Ctrl-C is a key: as a signal it would be lost between two reads. */
    if (isatty(fileno(screen)))
        el_set(line, EL_SETTY, "-d", "-isig", NULL);
    bind_keys(line);
    el_source(line, NULL); /* ~/.editrc is optional. */
    return STATUS_OK;
}

void editor_close(Editor *editor)
{
    el_end(editor->line);
    buffer_free(&editor->text);
    free(editor);
}

bool editor_read(Editor *editor, Buffer *entry)
{
    entry->length = 0;
    editor->is_cancelled = false;
    do {
        editor->is_continuing = entry->length > 0;
        el_resize(editor->line); /* It hears of a change only while it is reading. */
        hold_terminal(editor->line, true);
        int length = 0;
        errno = 0;
        const char *text = el_gets(editor->line, &length);
        bool was_interrupted = errno == EINTR || signals_interrupted();
        hold_terminal(editor->line, false);
        if (text == NULL || editor->is_cancelled) {
            fputs(text == NULL ? "\n" : "", editor->screen);
            fflush(editor->screen);
            entry->length = 0;
            return text != NULL || was_interrupted;
        }
        buffer_append_text(entry, text);
    } while (!shell_script_is_complete(buffer_bytes(entry)));
    return true;
}
