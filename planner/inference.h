/* inference.h: the columns that a CREATE leaves to the topic's registered schemas. */
#pragma once

#include "planner/planner.h"

/* The columns that a key or a value of this type has. If the spec is `unwrapped` it is one column,
 * ROWKEY or ROWVAL; else it must be a STRUCT, whose fields they are. Names are put in upper case,
 * unless the spec names its schema by id. */
Status inference_columns(const Type *type, const FormatSpec *spec, ColumnRole role, Arena *arena,
                         Schema *columns, Error *err);

/* Refuses a sink's columns unless the `registered` ones start with them. */
Status inference_check_sink(Schema registered, Schema columns, const FormatSpec *spec, Arena *arena,
                            Error *err);
