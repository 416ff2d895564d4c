/* insert.h: what INSERT INTO ... SELECT asks of its stream and of its query's result. */
#pragma once

#include "planner/relation.h"

/* The source with this name, as it is written to. `action` completes "cannot ... the table". */
Status insert_find_target(const Planner *planner, AstName name, const char *action, Arena *arena,
                          const Source **target, Error *err);

/* The stream that the statement names, as the query writes it. */
Status insert_find_sink(const Planner *planner, const AstStatement *statement, Arena *arena,
                        const Source **sink, Error *err);

/* In upper case, or NULL if the statement gives none. */
Status insert_read_query_id(const AstStatement *statement, Arena *arena, const char **query_id,
                            Error *err);

/* Casts each item of an expanded select list that fits, without loss, the sink's DECIMAL column of
 * its name. */
Status insert_widen_decimals(const Relation *relation, const Source *sink, AstSelectItemList *items,
                             Error *err);

/* The projected result must be a stream with the sink's columns, in the same order, and windows. */
Status insert_check_result(const Relation *relation, const Source *sink, Span span, Error *err);
