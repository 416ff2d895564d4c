#include "cli/shell/plan_tree.h"

#include "base/vector.h"
#include "cli/terminal/display.h"

enum {
    OUTLINE_INDENT = 2
};

typedef struct PlanLine {
    size_t depth;
    Bytes text;
} PlanLine;

typedef VECTOR(PlanLine) PlanLines;

static PlanLines read_outline(const char *outline)
{
    PlanLines lines = {0};
    while (*(outline += strspn(outline, "\n")) != '\0') {
        size_t indent = strspn(outline, " ");
        size_t length = strcspn(outline, "\n");
        VECTOR_PUSH(&lines,
                    (PlanLine){indent / OUTLINE_INDENT, {outline + indent, length - indent}});
        outline += length;
    }
    return lines;
}

/* Whether the branch at this depth goes on to a line after `index`. */
static bool goes_on(const PlanLines *lines, size_t index, size_t depth)
{
    do {
        index++;
    } while (index < lines->count && lines->items[index].depth > depth);
    return index < lines->count && lines->items[index].depth == depth;
}

/* The uprights of the branches, down to `depth`, that pass this line. */
static void append_guides(Buffer *out, const Glyphs *glyphs, const PlanLines *lines, size_t index,
                          size_t depth)
{
    for (size_t level = 1; level <= depth; level++)
        buffer_append_format(out, "%s  ", goes_on(lines, index, level) ? glyphs->vertical : " ");
}

/* A step starts with its id in brackets. Returns the columns used. */
static size_t draw_id(const Terminal *terminal, Buffer *out, Bytes *text)
{
    const char *end = memchr(text->data, ']', text->length);
    if (end == NULL || text->data[0] != '[')
        return 0;
    Buffer id = {0};
    display_escape(&id, (Bytes){text->data + 1, (size_t)(end - text->data) - 1});
    terminal_paint(terminal, out, STYLE_ACCENT, buffer_bytes(&id));
    size_t width = display_width(buffer_bytes(&id));
    buffer_free(&id);
    *text = bytes_after(*text, (size_t)(end - text->data) + 1);
    buffer_append_text(out, text->length > 0 ? ":" : "");
    return width + 1;
}

static void draw_line(const Terminal *terminal, Buffer *out, const PlanLines *lines, size_t index)
{
    const Glyphs *glyphs = terminal_glyphs(terminal);
    PlanLine line = lines->items[index];
    Buffer guides = {0};
    if (line.depth > 0) {
        append_guides(&guides, glyphs, lines, index, line.depth - 1);
        buffer_append_format(&guides, "%s%s ",
                             goes_on(lines, index, line.depth) ? glyphs->branch
                                                               : glyphs->last_branch,
                             glyphs->horizontal);
    }
    terminal_paint(terminal, out, STYLE_FAINT, buffer_bytes(&guides));
    size_t column = display_width(buffer_bytes(&guides)) + draw_id(terminal, out, &line.text);

    guides.length = 0;
    append_guides(&guides, glyphs, lines, index, line.depth + 1);
    Buffer margin = {0};
    terminal_paint(terminal, &margin, STYLE_FAINT, buffer_bytes(&guides));
    terminal_paint_prose(terminal, out,
                         (Paragraph){.start_column = column,
                                     .margin = buffer_text(&margin),
                                     .margin_width = display_width(buffer_bytes(&guides))},
                         line.text);
    buffer_free(&margin);
    buffer_free(&guides);
}

void plan_tree_show(Output *output, const char *outline)
{
    Terminal terminal = output_remark_terminal(output);
    PlanLines lines = read_outline(outline);
    Buffer text = {0};
    for (size_t i = 0; i < lines.count; i++)
        draw_line(&terminal, &text, &lines, i);
    output_drawn_remark(output, &text);
    VECTOR_FREE(&lines);
}
