#include "cli/terminal/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/terminal/display.h"

enum {
    USUAL_COLUMNS = 80,
    USUAL_ROWS = 24,
    NARROWEST_PROSE = 16,
};

static bool is_set(const char *value)
{
    return value != NULL && value[0] != '\0';
}

static bool locale_is_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (is_set(locale))
            return strcasestr(locale, "UTF-8") != NULL || strcasestr(locale, "UTF8") != NULL;
    }
    return false;
}

Terminal terminal_of(int descriptor)
{
    if (!isatty(descriptor))
        return (Terminal){0};
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
        size = (struct winsize){.ws_row = USUAL_ROWS, .ws_col = USUAL_COLUMNS};
    const char *kind = getenv("TERM");
    bool takes_escapes = is_set(kind) && strcmp(kind, "dumb") != 0;
    return (Terminal){.is_present = true,
                      .takes_escapes = takes_escapes,
                      .has_colour = takes_escapes && !is_set(getenv("NO_COLOR")),
                      .has_unicode = locale_is_utf8(),
                      .columns = size.ws_col,
                      .rows = size.ws_row};
}

void terminal_paint(const Terminal *terminal, Buffer *out, Style style, Bytes text)
{
    static const char *const codes[] = {
        [STYLE_STRONG] = "1",   [STYLE_FAINT] = "2",  [STYLE_GOOD] = "32",
        [STYLE_WARNING] = "33", [STYLE_BAD] = "1;31", [STYLE_ACCENT] = "36",
    };
    bool is_painted = terminal->has_colour && style != STYLE_PLAIN && text.length > 0;
    if (is_painted)
        buffer_append_format(out, "\033[%sm", codes[style]);
    buffer_append_bytes(out, text);
    if (is_painted)
        buffer_append_text(out, "\033[0m");
}

void terminal_remove_paint(Buffer *text)
{
    size_t kept = 0;
    bool is_in_code = false;
    for (size_t i = 0; i < text->length; i++) {
        char character = text->data[i];
        if (is_in_code || character == '\033')
            is_in_code = character != 'm';
        else
            text->data[kept++] = character;
    }
    text->length = kept;
}

const Glyphs *terminal_glyphs(const Terminal *terminal)
{
    static const Glyphs unicode = {"│", "─", "┼", "├", "└", "…"};
    static const Glyphs ascii = {"|", "-", "+", "|", "`", "~"};
    return terminal->has_unicode ? &unicode : &ascii;
}

size_t terminal_paint_cut(const Terminal *terminal, Buffer *out, Style style, Bytes text,
                          size_t width)
{
    Bytes shown = display_prefix(text, width);
    bool is_cut = shown.length < text.length && width > 0;
    if (is_cut)
        shown = display_prefix(text, width - 1);
    terminal_paint(terminal, out, style, shown);
    if (is_cut)
        terminal_paint(terminal, out, STYLE_FAINT, bytes_of(terminal_glyphs(terminal)->ellipsis));
    return display_width(shown) + is_cut;
}

static size_t room_after(const Terminal *terminal, size_t column)
{
    if (!terminal->is_present)
        return SIZE_MAX;
    return terminal->columns > column + NARROWEST_PROSE ? terminal->columns - column
                                                        : NARROWEST_PROSE;
}

void terminal_paint_prose(const Terminal *terminal, Buffer *out, Paragraph paragraph, Bytes text)
{
    Buffer escaped = {0};
    display_escape_lines(&escaped, text);
    Bytes rest = buffer_bytes(&escaped);
    for (size_t column = paragraph.start_column;; column = paragraph.margin_width) {
        Bytes line = display_take_line(&rest, room_after(terminal, column));
        terminal_paint(terminal, out, paragraph.style, line);
        buffer_append_byte(out, '\n');
        if (rest.length == 0)
            break;
        if (paragraph.margin != NULL)
            buffer_append_text(out, paragraph.margin);
        else
            display_repeat(out, ' ', paragraph.margin_width);
    }
    buffer_free(&escaped);
}
