/* columns.h: the list of columns in a CREATE STREAM or CREATE TABLE. */
#pragma once

#include "parser/ast.h"
#include "planner/source.h"

/* Checks the statement's columns, and gives the source its schema and its header columns. */
Status columns_declare(const AstStatement *statement, Arena *arena, Source *source, Error *err);

/* Adds all the key's columns, or all the value's, to a source that has none of that part. */
Status columns_add_inferred(Schema inferred, Span span, Arena *arena, Source *source, Error *err);

/* Refuses a source that still lacks columns. */
Status columns_check_complete(const Source *source, Span span, Error *err);

/* Of a column that holds all of a record's headers. */
const Type *columns_headers_type(Arena *arena);
