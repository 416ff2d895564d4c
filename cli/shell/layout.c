#include "cli/shell/layout.h"

#include "cli/client/answer.h"
#include "cli/shell/phrases.h"
#include "cli/terminal/display.h"
#include "cli/terminal/grid.h"

enum {
    LABEL_COLUMNS = 13
};

static void phrase_field(Buffer *out, const Field *field, json_object *object)
{
    out->length = 0;
    json_object *value = field->member != NULL ? answer_member(object, field->member) : object;
    (field->phrase != NULL ? field->phrase : phrase_value)(out, value);
}

static bool is_number(const Field *field, json_object *objects)
{
    if (field->phrase != NULL || answer_count(objects) == 0)
        return field->phrase == phrase_count || field->phrase == phrase_replicas;
    json_object *first = json_object_array_get_idx(objects, 0);
    return json_object_is_type(answer_member(first, field->member), json_type_int);
}

void layout_listing(Output *output, json_object *objects, const Field *fields)
{
    Grid grid = {.output = output};
    Buffer text = {0};
    for (const Field *field = fields; field->heading != NULL; field++)
        grid_add_column(
            &grid, field->heading,
            (GridColumn){.is_number = output->terminal.is_present && is_number(field, objects),
                         .is_prose = field->is_prose});
    for (size_t i = 0; i < answer_count(objects); i++) {
        for (const Field *field = fields; field->heading != NULL; field++) {
            phrase_field(&text, field, json_object_array_get_idx(objects, i));
            grid_add_cell(&grid, buffer_bytes(&text));
        }
    }
    buffer_free(&text);
    grid_finish(&grid);
}

static void draw_detail(const Terminal *terminal, Buffer *out, const char *heading, Bytes text)
{
    Buffer label = {0};
    display_escape(&label, bytes_of(heading));
    size_t width = 0;
    if (!terminal->is_present && memchr(text.data, '\n', text.length) != NULL) {
        buffer_append_text(&label, ":\n"); /* A script gets the lines as they were written. */
    } else {
        width = display_width(buffer_bytes(&label));
        display_repeat(&label, ' ', width < LABEL_COLUMNS ? LABEL_COLUMNS - width : 0);
        buffer_append_text(&label, ": ");
        width = display_width(buffer_bytes(&label));
    }
    terminal_paint(terminal, out, STYLE_FAINT, buffer_bytes(&label));
    terminal_paint_prose(terminal, out, (Paragraph){.start_column = width, .margin_width = width},
                         text);
    buffer_free(&label);
}

void layout_details(Output *output, json_object *object, const Field *fields)
{
    Terminal terminal = output_remark_terminal(output);
    Buffer lines = {0};
    Buffer text = {0};
    for (const Field *field = fields; field->heading != NULL; field++) {
        phrase_field(&text, field, object);
        if (text.length > 0)
            draw_detail(&terminal, &lines, field->heading, buffer_bytes(&text));
    }
    output_drawn_remark(output, &lines);
    buffer_free(&text);
}

void layout_each(Output *output, json_object *objects, void (*show)(Output *, json_object *))
{
    for (size_t i = 0; i < answer_count(objects); i++) {
        if (i > 0)
            layout_section(output, NULL);
        show(output, json_object_array_get_idx(objects, i));
    }
}

void layout_section(Output *output, const char *title)
{
    Terminal terminal = output_remark_terminal(output);
    Buffer text = {0};
    buffer_append_byte(&text, '\n');
    if (title != NULL)
        terminal_paint_prose(&terminal, &text, (Paragraph){.style = STYLE_STRONG}, bytes_of(title));
    output_drawn_remark(output, &text);
}

static void list_unknown(Output *output, json_object *objects)
{
    VECTOR(Field) fields = {0};
    JSON_DOCUMENT_EACH_MEMBER(json_object_array_get_idx(objects, 0), member)
        VECTOR_PUSH(&fields, (Field){member.key, member.key});
    VECTOR_PUSH(&fields, (Field){0});
    layout_listing(output, objects, fields.items);
    VECTOR_FREE(&fields);
}

void layout_unknown(Output *output, json_object *entity)
{
    if (!json_object_is_type(entity, json_type_object))
        return;
    JSON_DOCUMENT_EACH_MEMBER(entity, member) {
        if (strcmp(member.key, "statementText") == 0 || strcmp(member.key, "warnings") == 0)
            continue;
        if (answer_count(member.val) > 0 &&
            json_object_is_type(json_object_array_get_idx(member.val, 0), json_type_object))
            list_unknown(output, member.val);
        else
            layout_details(output, entity, (Field[]){{member.key, member.key}, {0}});
    }
}
