/* columns.h: the list of columns in a CREATE STREAM or CREATE TABLE. */
#pragma once

#include "parser/ast.h"
#include "planner/source.h"

/* Checks the statement's columns, and gives the source its schema and its header columns. */
Status columns_declare(const AstStatement *statement, Arena *arena, Source *source, Error *err);
