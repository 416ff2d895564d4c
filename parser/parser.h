/* parser.h: turns SQL text into syntax trees, and finds where statements end.
 *
 * Ownership: trees live in the arena, and borrow nothing from the text. Failures are
 * ERROR_STATEMENT, with a position. Threading: keeps no state, so any thread may call it. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"
#include "parser/ast.h"

/* Every statement of the text, each of which ends with a semicolon. There may be none. */
Status parse_statements(Bytes text, Arena *arena, AstStatementList *statements, Error *err);

/* The same for a text that must hold exactly one statement. */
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

/* As parse_statement. Spans have the longer text's lines and columns, and offsets into the piece.
 */
Status parse_piece(SqlPiece piece, Arena *arena, const AstStatement **statement, Error *err);

typedef enum SqlSplit {
    SQL_SPLIT_STATEMENT,  /* *statement runs from its first word through its semicolon. */
    SQL_SPLIT_INCOMPLETE, /* *statement is all that is left; parsing it says what is missing. */
    SQL_SPLIT_END,        /* Only space, comments and stray semicolons were left. */
} SqlSplit;

/* Takes the first statement off the front of *rest. It knows quotes and comments but no grammar,
 * and never fails. What it skipped, such as the comments that direct a test script, lies between
 * the old rest->text.data and statement->text.data, whatever the result. */
SqlSplit sql_split(SqlPiece *rest, SqlPiece *statement);
