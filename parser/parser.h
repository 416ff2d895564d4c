/* parser.h: turns SQL text into syntax trees, and finds where statements end.
 *
 * Ownership: trees live in the arena, and borrow nothing from the text. Failures are
 * ERROR_STATEMENT, with a position. Threading: keeps no state, so any thread may call it. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"
#include "base/settings.h"
#include "parser/ast.h"

enum {
    PARSER_MAX_STATEMENT_BYTES = 4 * 1024 * 1024
};

/* The text must hold exactly one statement, with its semicolon. It knows no custom type, and takes
 * ${name} for what it is: text in a string, and a mistake elsewhere. It may be of any length,
 * since weir also reads its own statements, in which stars are expanded. */
Status parse_statement(Bytes text, Arena *arena, const AstStatement **statement, Error *err);

/* A stretch of a longer text, and where in that text it starts. */
typedef struct SqlPiece {
    Bytes text;
    uint32_t line;
    uint32_t column;
} SqlPiece;

static inline SqlPiece sql_piece_of(Bytes text)
{
    return (SqlPiece){.text = text, .line = 1, .column = 1};
}

/* A name that CREATE TYPE has given to a type. */
typedef struct CustomType {
    const char *name;
    const Type *type;
} CustomType;

/* What earlier statements have defined. The tree refers to none of it. */
typedef struct SqlDefinitions {
    const Settings *variables; /* NULL leaves ${name} alone. */
    const CustomType *types;
    size_t type_count;
} SqlDefinitions;

/* As parse_statement, for a user's text of up to PARSER_MAX_STATEMENT_BYTES, with variables
 * replaced and custom types written out. Spans have the longer text's lines and columns, and
 * offsets into the piece, all as they are after the replacing. */
Status parse_piece(SqlPiece piece, SqlDefinitions definitions, Arena *arena,
                   const AstStatement **statement, Error *err);

typedef enum SqlSplit {
    SQL_SPLIT_STATEMENT,  /* *statement runs from its first word through its semicolon. */
    SQL_SPLIT_INCOMPLETE, /* *statement is all that is left; parsing it says what is missing. */
    SQL_SPLIT_END,        /* Only space, comments and stray semicolons were left. */
} SqlSplit;

/* Takes the first statement off the front of *rest. It knows quotes and comments but no grammar,
 * and never fails. What it skipped, such as the comments that direct a test script, lies between
 * the old rest->text.data and statement->text.data, whatever the result. */
SqlSplit sql_split(SqlPiece *rest, SqlPiece *statement);
