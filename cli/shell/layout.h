/* layout.h: sets out the members of a server's JSON objects, as tables or as labelled lines. */
#pragma once

#include <json-c/json.h>

#include "cli/terminal/output.h"

/* A column of a listing, or a line of a description. A list of them ends with a NULL heading. */
typedef struct Field {
    const char *heading;
    const char *member;                              /* NULL for the whole object. */
    void (*phrase)(Buffer *out, json_object *value); /* NULL for phrase_value. */
    bool is_prose;                                   /* As in GridColumn. */
} Field;

/* A row for each object in the array. */
void layout_listing(Output *output, json_object *objects, const Field *fields);

/* A line for each field that is not empty. */
void layout_details(Output *output, json_object *object, const Field *fields);

/* Shows each object in the array, with a blank line between them. */
void layout_each(Output *output, json_object *objects, void (*show)(Output *, json_object *));

/* A blank line, then the title unless it is NULL. */
void layout_section(Output *output, const char *title);

/* For an entity of a newer server: its arrays of objects as listings, and the rest as details. */
void layout_unknown(Output *output, json_object *entity);
