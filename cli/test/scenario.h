/* scenario.h: the steps of a test that is given as statements and JSON records. Each takes the
 * members that it names from the document, and any of them may be missing. */
#pragma once

#include "cli/test/document.h"
#include "cli/test/sandbox.h"

/* Applies "properties" and creates "topics", with their schemas. */
Status scenario_prepare(Sandbox *sandbox, const Document *document, Failure *failure);

/* Parses all of `sql` and then runs it. A failure has a position in `sql`. */
Status scenario_execute(Sandbox *sandbox, Bytes sql, Error *err);

/* Processes each of "inputs" to the end. *query_failed tells that from a fault in the input. */
Status scenario_feed(Sandbox *sandbox, const Document *document, bool *query_failed,
                     Failure *failure);

/* Checks the members of one element of "inputs" or "outputs", and gives its topic. */
Status scenario_record_topic(json_object *record, const char **topic, Error *err);

/* The "type" of one of "sources". */
static inline const char *source_type_name(const Source *source)
{
    return source->kind == SOURCE_TABLE ? "table" : "stream";
}

/* {"outputs": [...], "sources": [...]} */
void scenario_print(Buffer *out, Sandbox *sandbox);
