#include "parser/parser.h"

#include "parser/diagnose.h"
#include "parser/engine.h"
#include "parser/variables.h"

/* These may also be aliases or labels, and only the next token tells. */
static bool is_lone_half(Token token, Token next)
{
    return (token.kind == TOKEN_ORDER && next.kind != TOKEN_BY) ||
           (token.kind == TOKEN_UNION && next.kind != TOKEN_ALL) ||
           (token.kind == TOKEN_SLIDING && next.kind != TOKEN_OPEN);
}

/* Through the semicolon, or else through TOKEN_END_OF_TEXT. */
static TokenList read_tokens(Lexer *lexer)
{
    TokenList tokens = {0};
    Token token;
    do {
        token = lexer_next(lexer);
        if (tokens.count > 0 && is_lone_half(tokens.items[tokens.count - 1], token))
            tokens.items[tokens.count - 1].kind = TOKEN_WORD;
        VECTOR_PUSH(&tokens, token);
    } while (token.kind != TOKEN_SEMICOLON && token.kind != TOKEN_END_OF_TEXT);
    return tokens;
}

static Status parse_next(Lexer *lexer, SqlDefinitions definitions, Arena *arena,
                         const AstStatement **statement, Error *err)
{
    TokenList tokens = read_tokens(lexer);
    Builder builder = {.arena = arena,
                       .definitions = definitions,
                       .statement = ARENA_NEW(arena, AstStatement),
                       .err = err};
    engine_run(&builder, &tokens);
    if (builder.status == STATUS_OK && builder.refused)
        builder.status = diagnose_syntax_error(&tokens, err);
    if (builder.status == STATUS_OK) {
        build_extent(&builder, tokens.items[0].span, tokens.items[tokens.count - 1]);
        *statement = builder.statement;
    }
    VECTOR_FREE(&tokens);
    return builder.status;
}

static bool find_statement(Lexer *lexer)
{
    lexer_skip_to_statement(lexer);
    return lexer->rest.text.length > 0;
}

static Status parse_any_length(SqlPiece piece, SqlDefinitions definitions, Arena *arena,
                               const AstStatement **statement, Error *err)
{
    TRY(lexer_check_text(piece, err));
    if (definitions.variables != NULL)
        TRY(variables_substitute(definitions.variables, &piece, arena, err));
    Lexer lexer = lexer_of(piece);
    if (!find_statement(&lexer))
        return error_at(err, lexer_next(&lexer).span, "expected a statement, but there is none");
    TRY(parse_next(&lexer, definitions, arena, statement, err));
    if (find_statement(&lexer))
        return error_at(err, lexer_next(&lexer).span,
                        "expected a single statement, but another follows it");
    return STATUS_OK;
}

Status parse_statement(Bytes text, Arena *arena, const AstStatement **statement, Error *err)
{
    return parse_any_length(sql_piece_of(text), (SqlDefinitions){0}, arena, statement, err);
}

Status parse_piece(SqlPiece piece, SqlDefinitions definitions, Arena *arena,
                   const AstStatement **statement, Error *err)
{
    if (piece.text.length <= PARSER_MAX_STATEMENT_BYTES)
        return parse_any_length(piece, definitions, arena, statement, err);
    error_fill(err, ERROR_STATEMENT, (Span){.line = piece.line, .column = piece.column},
               "the statement has %zu bytes, and the limit is %d MiB", piece.text.length,
               PARSER_MAX_STATEMENT_BYTES >> 20);
    return error_hint(
        err,
        "Split the rows of an INSERT among several. Put a long list in a table, and join that.");
}

SqlSplit sql_split(SqlPiece *rest, SqlPiece *statement)
{
    Lexer lexer = lexer_of(*rest);
    SqlSplit split = find_statement(&lexer) ? SQL_SPLIT_INCOMPLETE : SQL_SPLIT_END;
    *statement = lexer.rest;
    while (split == SQL_SPLIT_INCOMPLETE && lexer.rest.text.length > 0) {
        if (lexer_next(&lexer).kind == TOKEN_SEMICOLON)
            split = SQL_SPLIT_STATEMENT;
    }
    statement->text.length -= lexer.rest.text.length;
    *rest = lexer.rest;
    return split;
}
