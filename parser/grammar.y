// grammar.y: weir's SQL, one statement at a time. Actions only build the tree, through builder.h.
//
// To add a keyword, use it here, add it to %fallback unless it must be reserved, and list it in
// lexer.c. A keyword that falls back is taken for a name, without a conflict being reported,
// wherever a rule may end and a name may also follow.
// Type names and time units are plain words, which builder.c looks up.

%name grammar
%token_prefix TOKEN_
%token_type {Token}
%extra_context {Builder *b}
%start_symbol input
%stack_size ENGINE_STACK_SIZE

%include {
#include "parser/engine.h"

#define NDEBUG /* Leaves out lemon's tracing. */
#define YYNOERRORRECOVERY
#define STATEMENT (b->statement)
#define PUSH(list, ...) BUILD_PUSH(b, list, __VA_ARGS__)

/* lemon defines these without declaring them. */
void grammarInit(void *engine, Builder *b);
void *grammarAlloc(void *(*allocate)(size_t), Builder *b);
void grammar(void *engine, int kind, Token token);
int grammarFallback(int kind);
void grammarFinalize(void *engine);
void grammarFree(void *engine, void (*release)(void *));
}

%syntax_error { b->refused = true; }
%stack_overflow { build_too_deep(b, b->last_read); }

// The lexer makes these, and no rule takes them.
%token STRAY UNCLOSED.

// Keywords that are names wherever they mean nothing else.
%fallback WORD
    ADD ADVANCE ALL ALTER ARRAY ASSERT BEGINNING CHANGES COLUMN DEAD DEFINE DELETE ESCAPE EXISTS
    EXPLAIN EXTENDED FINAL FLUSH FOR FUNCTION FUNCTIONS GRACE HEADER HEADERS HOPPING ID IF INTERVAL
    KEY LETTERS LIST MAP PAUSE PERIOD PRIMARY PRINT PROPERTIES QUERIES QUERY REPLACE REPLAY RESUME
    RETENTION SAMPLE SCHEMA SESSION SET SHOW SIZE SOURCE STREAM STREAMS STRUCT SUBJECT TABLE TABLES
    TERMINATE TIMEOUT TOPIC TOPICS TUMBLING TYPE TYPES UNDEFINE UNSET VARIABLES.

// Loosest first. The last two lines make ARRAY[, MAP( and STRUCT( constructors, not names.
%left OR.
%left AND.
%right NOT.
%left CONCAT.
%left PLUS MINUS.
%left STAR SLASH PERCENT.
%nonassoc WORD.
%nonassoc OPEN OPEN_BRACKET.

input ::= statement SEMICOLON.
input ::= EXPLAIN explainable(F) SEMICOLON(L). { build_explain(b, F, L); }

// Names. Falling back is not enough for a keyword that may start a construct where a name can also
// stand, so those are listed. EMIT and PARTITION do not fall back, or they would become aliases.

%type name {AstName}
name(A) ::= WORD|QUOTED|EMIT|PARTITION(T). { A = build_name(b, T); }
name(A) ::= ARRAY(T). [WORD]               { A = build_name(b, T); }
name(A) ::= MAP(T). [WORD]                 { A = build_name(b, T); }
name(A) ::= STRUCT(T). [WORD]              { A = build_name(b, T); }
name(A) ::= IF(T).                         { A = build_name(b, T); }

%type alias {AstName}
alias(A) ::= .               { A = (AstName){0}; }
alias(A) ::= WORD|QUOTED(T). { A = build_name(b, T); }
alias(A) ::= AS name(N).     { A = N; }

subject ::= name(N).          { STATEMENT->name = N; }
string_subject ::= STRING(T). { STATEMENT->name = build_name(b, T); }

%type duration {AstDuration}
duration(A) ::= INTEGER(N) WORD(U). { A = build_duration(b, N, U); }

// CREATE, ALTER and DROP

statement ::= explainable.

// Its value is its first token.
explainable(A) ::= SELECT(K) select_body(S). {
    A = K;
    S->span = build_span(b, K.span);
    STATEMENT->kind = AST_SELECT;
    STATEMENT->select = S;
}
explainable(A) ::= CREATE(K) or_replace source_kind new_subject with AS select(S). {
    A = K;
    STATEMENT->kind = AST_CREATE_AS_SELECT;
    STATEMENT->select = S;
}
explainable(A) ::= INSERT(K) INTO subject with select(S). {
    A = K;
    STATEMENT->kind = AST_INSERT_SELECT;
    STATEMENT->select = S;
}

statement ::= CREATE or_replace source_kind new_subject definition. {
    STATEMENT->kind = AST_CREATE_SOURCE;
}
statement ::= CREATE or_replace SOURCE source_kind new_subject definition. {
    STATEMENT->kind = AST_CREATE_SOURCE;
    STATEMENT->read_only = true;
}
statement ::= CREATE TYPE new_subject AS type(T).        { build_create_type(b, T); }
statement ::= CREATE TOPIC new_topic with.               { STATEMENT->kind = AST_CREATE_TOPIC; }
statement ::= ALTER source_kind subject additions.       { STATEMENT->kind = AST_ALTER_SOURCE; }
statement ::= DROP source_kind old_subject delete_topic. { STATEMENT->kind = AST_DROP_SOURCE; }
statement ::= DROP TYPE old_subject.                     { STATEMENT->kind = AST_DROP_TYPE; }

or_replace ::= .
or_replace ::= OR REPLACE. { STATEMENT->or_replace = true; }

source_kind ::= STREAM. { STATEMENT->source_kind = AST_STREAM; }
source_kind ::= TABLE.  { STATEMENT->source_kind = AST_TABLE; }

new_subject ::= subject.
new_subject ::= if_not_exists subject.
new_topic ::= string_subject.
new_topic ::= if_not_exists string_subject.
if_not_exists ::= IF NOT EXISTS. { STATEMENT->if_not_exists = true; }

old_subject ::= subject.
old_subject ::= IF EXISTS subject. { STATEMENT->if_exists = true; }

delete_topic ::= .
delete_topic ::= DELETE TOPIC. { STATEMENT->delete_topic = true; }

additions ::= addition.
additions ::= additions COMMA addition.
addition ::= ADD column.
addition ::= ADD COLUMN column.

definition ::= with.
definition ::= OPEN columns CLOSE with.

columns ::= column.
columns ::= columns COMMA column.
column ::= name(N) type(T) column_role(C). {
    C.name = N;
    C.type = T;
    C.span = build_span(b, N.span);
    PUSH(STATEMENT->columns, C);
}

%type column_role {AstColumn}
column_role(A) ::= .            { A = (AstColumn){.role = AST_COLUMN_VALUE}; }
column_role(A) ::= KEY.         { A = (AstColumn){.role = AST_COLUMN_KEY}; }
column_role(A) ::= PRIMARY KEY. { A = (AstColumn){.role = AST_COLUMN_PRIMARY_KEY}; }
column_role(A) ::= HEADERS.     { A = (AstColumn){.role = AST_COLUMN_HEADERS}; }
column_role(A) ::= HEADER OPEN STRING(T) CLOSE. {
    A = (AstColumn){.role = AST_COLUMN_HEADER, .header_key = build_string(b, T)};
}

with ::= .
with ::= WITH OPEN properties CLOSE.
properties ::= property.
properties ::= properties COMMA property.
property ::= name(N) EQUAL constant(V). {
    PUSH(STATEMENT->properties, (AstProperty){.name = N, .value = V});
}
property ::= STRING(T) EQUAL constant(V). {
    AstProperty property = {.name = build_name(b, T), .name_is_string = true, .value = V};
    PUSH(STATEMENT->properties, property);
}

// INSERT

statement ::= INSERT INTO subject column_names VALUES rows. { STATEMENT->kind = AST_INSERT_VALUES; }

column_names ::= .
column_names ::= OPEN column_name_list CLOSE.
column_name_list ::= name(N).                        { PUSH(STATEMENT->column_names, N); }
column_name_list ::= column_name_list COMMA name(N). { PUSH(STATEMENT->column_names, N); }

rows ::= row.
rows ::= rows COMMA row.
row ::= OPEN(T) optional_exprs(L) CLOSE. {
    PUSH(STATEMENT->rows, (AstRow){.span = build_span(b, T.span), .values = L});
}

// Control

statement ::= TERMINATE queries.    { STATEMENT->kind = AST_TERMINATE; }
statement ::= PAUSE queries.        { STATEMENT->kind = AST_PAUSE; }
statement ::= RESUME queries.       { STATEMENT->kind = AST_RESUME; }
statement ::= FLUSH timeout.        { STATEMENT->kind = AST_FLUSH; }
statement ::= UNDEFINE variable.    { STATEMENT->kind = AST_UNDEFINE; }
statement ::= UNSET string_subject. { STATEMENT->kind = AST_UNSET; }
statement ::= SET string_subject EQUAL STRING(V). {
    STATEMENT->kind = AST_SET;
    STATEMENT->value = build_string(b, V);
}
statement ::= DEFINE variable EQUAL STRING(V). {
    STATEMENT->kind = AST_DEFINE;
    STATEMENT->value = build_string(b, V);
}

queries ::= subject.
queries ::= ALL.

variable ::= WORD(T). { STATEMENT->name = build_name_as_written(b, T); }

timeout ::= .
timeout ::= TIMEOUT duration(D). { STATEMENT->timeout = D; }

// SHOW, DESCRIBE and EXPLAIN

statement ::= show sources_kind extended.     { STATEMENT->kind = AST_SHOW_SOURCES; }
statement ::= show QUERIES extended.          { STATEMENT->kind = AST_SHOW_QUERIES; }
statement ::= show topics extended.           { STATEMENT->kind = AST_SHOW_TOPICS; }
statement ::= show FUNCTIONS.                 { STATEMENT->kind = AST_SHOW_FUNCTIONS; }
statement ::= show PROPERTIES.                { STATEMENT->kind = AST_SHOW_PROPERTIES; }
statement ::= show TYPES.                     { STATEMENT->kind = AST_SHOW_TYPES; }
statement ::= show VARIABLES.                 { STATEMENT->kind = AST_SHOW_VARIABLES; }
statement ::= DESCRIBE subject extended.      { STATEMENT->kind = AST_DESCRIBE_SOURCE; }
statement ::= DESCRIBE sources_kind extended. { STATEMENT->kind = AST_DESCRIBE_SOURCES; }
statement ::= DESCRIBE FUNCTION subject.      { STATEMENT->kind = AST_DESCRIBE_FUNCTION; }
statement ::= EXPLAIN subject.                { STATEMENT->kind = AST_EXPLAIN_QUERY; }

show ::= SHOW|LIST.

sources_kind ::= STREAMS. { STATEMENT->source_kind = AST_STREAM; }
sources_kind ::= TABLES.  { STATEMENT->source_kind = AST_TABLE; }

topics ::= TOPICS.
topics ::= ALL TOPICS. { STATEMENT->all = true; }

extended ::= .
extended ::= EXTENDED. { STATEMENT->extended = true; }

// Dead letters

statement ::= show DEAD LETTERS FOR subject limit(L). {
    STATEMENT->kind = AST_SHOW_DEAD_LETTERS;
    STATEMENT->limit = L;
}
statement ::= REPLAY DEAD LETTERS FOR subject letters_topic. {
    STATEMENT->kind = AST_REPLAY_DEAD_LETTERS;
}

letters_topic ::= .
letters_topic ::= FROM STRING(T). { STATEMENT->value = build_string(b, T); }

// PRINT

statement ::= PRINT resource from_beginning interval limit(L). {
    STATEMENT->kind = AST_PRINT;
    STATEMENT->limit = L;
}

from_beginning ::= .
from_beginning ::= FROM BEGINNING. { STATEMENT->from_beginning = true; }

interval ::= .
interval ::= INTERVAL|SAMPLE INTEGER(N). { STATEMENT->interval = build_interval(b, N); }

// ASSERT

statement ::= ASSERT negation TOPIC resource with timeout. { STATEMENT->kind = AST_ASSERT_TOPIC; }
statement ::= ASSERT negation SCHEMA schema timeout.       { STATEMENT->kind = AST_ASSERT_SCHEMA; }

negation ::= .
negation ::= NOT EXISTS. { STATEMENT->negated = true; }

schema ::= SUBJECT resource.
schema ::= SUBJECT resource schema_id.
schema ::= schema_id.
schema_id ::= ID INTEGER(N). { STATEMENT->schema_id = build_schema_id(b, N); }

resource ::= STRING|QUOTED(T). { STATEMENT->name = build_name(b, T); }
resource ::= WORD(T).          { STATEMENT->name = build_name_as_written(b, T); }

// Test scripts

statement ::= ASSERT VALUES subject column_names VALUES row. {
    STATEMENT->kind = AST_ASSERT_VALUES;
}
statement ::= ASSERT NULL VALUES subject column_names KEY row. {
    STATEMENT->kind = AST_ASSERT_NULL_VALUES;
}
statement ::= ASSERT source_kind subject definition. { STATEMENT->kind = AST_ASSERT_SOURCE; }
statement ::= ASSERT QUERY OPEN select(S) CLOSE expected_rows. {
    STATEMENT->kind = AST_ASSERT_QUERY;
    STATEMENT->select = S;
}

expected_rows ::= .
expected_rows ::= VALUES rows.

// SELECT

%type select {AstSelect *}
select(A) ::= SELECT(K) select_body(S). {
    A = S;
    A->span = build_span(b, K.span);
}

%type select_body {AstSelect *}
select_body(A) ::= items(I) FROM relation(R) joins(J) window(W) where(F) group_by(G)
                   partition_by(P) having(H) emit(E) limit(L). {
    A = ARENA_NEW(b->arena, AstSelect);
    *A = (AstSelect){.items = I, .from = R, .joins = J, .where = F, .group_by = G,
                     .partition_by = P, .having = H, .emit_span = E.span, .limit = L};
    if (W != NULL)
        A->window = *W;
    if (E.kind != TOKEN_END_OF_TEXT)
        A->emit = E.kind == TOKEN_FINAL ? AST_EMIT_FINAL : AST_EMIT_CHANGES;
}

%type items {AstSelectItemList}
items(A) ::= item(I).                { A = (AstSelectItemList){0}; PUSH(A, *I); }
items(A) ::= items(A) COMMA item(I). { PUSH(A, *I); }

%type item {AstSelectItem *}
item(A) ::= STAR(T).          { A = build_item(b, AST_ITEM_ALL_COLUMNS, T.span, NULL); }
item(A) ::= name(N) DOT STAR. {
    A = build_item(b, AST_ITEM_ALL_COLUMNS, N.span, NULL);
    A->qualifier = N;
}
item(A) ::= primary(E) ARROW STAR. { A = build_item(b, AST_ITEM_ALL_FIELDS, E->span, E); }
item(A) ::= expr(E) alias(N). { A = build_item(b, AST_ITEM_EXPRESSION, E->span, E); A->alias = N; }

%type relation {AstRelation}
relation(A) ::= name(N) alias(L). { A = (AstRelation){.name = N, .alias = L}; }

%type joins {AstJoinList}
joins(A) ::= . { A = (AstJoinList){0}; }
joins(A) ::= joins(A) join(J) relation(R) within(W) ON expr(E). {
    J->span = build_span(b, J->span);
    J->right = R;
    J->condition = E;
    if (W != NULL)
        J->within = *W;
    PUSH(A, *J);
}

%type join {AstJoin *}
join(A) ::= JOIN(T).             { A = build_join(b, AST_JOIN_INNER, T); }
join(A) ::= INNER(T) JOIN.       { A = build_join(b, AST_JOIN_INNER, T); }
join(A) ::= LEFT(T) outer JOIN.  { A = build_join(b, AST_JOIN_LEFT, T); }
join(A) ::= RIGHT(T) outer JOIN. { A = build_join(b, AST_JOIN_RIGHT, T); }
join(A) ::= FULL(T) outer JOIN.  { A = build_join(b, AST_JOIN_FULL, T); }

outer ::= .
outer ::= OUTER.

%type within {AstWithin *}
within(A) ::= . { A = NULL; }
within(A) ::= WITHIN(T) duration(D) join_grace(G). { A = build_within(b, T, D, D, G); }
within(A) ::= WITHIN(T) OPEN duration(X) COMMA duration(Y) CLOSE join_grace(G). {
    A = build_within(b, T, X, Y, G);
}

%type join_grace {AstDuration}
join_grace(A) ::= .                         { A = (AstDuration){0}; }
join_grace(A) ::= GRACE PERIOD duration(D). { A = D; }

%type window {AstWindow *}
window(A) ::= . { A = NULL; }
window(A) ::= WINDOW(T) window_shape(W) CLOSE. { A = W; A->span = build_span(b, T.span); }
// ksqlDB lets a window have a label, which nothing can refer to.
window(A) ::= WINDOW(T) WORD|QUOTED window_shape(W) CLOSE. {
    A = W;
    A->span = build_span(b, T.span);
}

%type window_shape {AstWindow *}
window_shape(A) ::= TUMBLING OPEN SIZE duration(D). { A = build_window(b, AST_WINDOW_TUMBLING, D); }
window_shape(A) ::= SESSION OPEN duration(D).       { A = build_window(b, AST_WINDOW_SESSION, D); }
window_shape(A) ::= HOPPING OPEN SIZE duration(D) COMMA ADVANCE BY duration(H). {
    A = build_window(b, AST_WINDOW_HOPPING, D);
    A->advance = H;
}
window_shape(A) ::= window_shape(A) COMMA RETENTION(T) duration(D). {
    build_window_option(b, &A->retention, T, D);
}
window_shape(A) ::= window_shape(A) COMMA GRACE(T) PERIOD duration(D). {
    build_window_option(b, &A->grace, T, D);
}

%type where {AstExpr *}
where(A) ::= .              { A = NULL; }
where(A) ::= WHERE expr(E). { A = E; }

%type group_by {AstExprList}
group_by(A) ::= .                 { A = (AstExprList){0}; }
group_by(A) ::= GROUP BY keys(L). { A = L; }

%type partition_by {AstExprList}
partition_by(A) ::= .                     { A = (AstExprList){0}; }
partition_by(A) ::= PARTITION BY keys(L). { A = L; }

%type keys {AstExprList}
keys(A) ::= exprs(A).
keys(A) ::= OPEN several_exprs(L) CLOSE. { A = L; }

%type several_exprs {AstExprList}
several_exprs(A) ::= expr(X) COMMA expr(Y). { A = (AstExprList){0}; PUSH(A, X); PUSH(A, Y); }
several_exprs(A) ::= several_exprs(A) COMMA expr(E). { PUSH(A, E); }

%type having {AstExpr *}
having(A) ::= .               { A = NULL; }
having(A) ::= HAVING expr(E). { A = E; }

// Its value is its last token, stretched over both.
emit(A) ::= .                         { A = (Token){0}; }
emit(A) ::= EMIT(T) CHANGES|FINAL(M). { A = M; A.span = build_span(b, T.span); }

%type limit {AstLimit}
limit(A) ::= . { A = (AstLimit){0}; }
limit(A) ::= LIMIT(T) INTEGER(N). {
    A = (AstLimit){.present = true, .rows = build_count(b, N), .span = build_span(b, T.span)};
}

// Types

%type type {AstType *}
type(A) ::= WORD(T).                       { A = build_simple_type(b, T); }
type(A) ::= QUOTED(T).                     { A = build_simple_type(b, T); }
type(A) ::= WORD(T) OPEN WORD(P) CLOSE.    { A = build_parameterised_type(b, T, P, NULL); }
type(A) ::= WORD(T) OPEN INTEGER(P) CLOSE. { A = build_parameterised_type(b, T, P, NULL); }
type(A) ::= WORD(T) OPEN INTEGER(P) COMMA INTEGER(S) CLOSE. {
    A = build_parameterised_type(b, T, P, &S);
}
type(A) ::= ARRAY(T) LESS type(E) GREATER. {
    A = build_compound_type(b, T, (AstType){.kind = TYPE_ARRAY, .element = E});
}
type(A) ::= MAP(T) LESS type(K) COMMA type(V) GREATER. {
    A = build_compound_type(b, T, (AstType){.kind = TYPE_MAP, .key = K, .element = V});
}
type(A) ::= STRUCT(T) type_body(F). {
    A = build_compound_type(b, T, (AstType){.kind = TYPE_STRUCT, .fields = F});
}

%type type_body {AstTypeFieldList}
type_body(A) ::= DIAMOND.                     { A = (AstTypeFieldList){0}; }
type_body(A) ::= LESS GREATER.                { A = (AstTypeFieldList){0}; }
type_body(A) ::= LESS type_fields(F) GREATER. { A = F; }

%type type_fields {AstTypeFieldList}
type_fields(A) ::= name(N) type(T). { A = (AstTypeFieldList){0}; PUSH(A, (AstTypeField){N, T}); }
type_fields(A) ::= type_fields(A) COMMA name(N) type(T). { PUSH(A, (AstTypeField){N, T}); }

// Expressions, from the loosest level to the tightest. print.c mirrors these levels.

%type exprs {AstExprList}
exprs(A) ::= expr(E).                { A = (AstExprList){0}; PUSH(A, E); }
exprs(A) ::= exprs(A) COMMA expr(E). { PUSH(A, E); }

%type optional_exprs {AstExprList}
optional_exprs(A) ::= . { A = (AstExprList){0}; }
optional_exprs(A) ::= exprs(A).

%type expr {AstExpr *}
expr(A) ::= expr(X) OR expr(Y).  { A = build_logic(b, AST_OR, X, Y); }
expr(A) ::= expr(X) AND expr(Y). { A = build_logic(b, AST_AND, X, Y); }
expr(A) ::= NOT(T) expr(X).      { A = build_unary(b, AST_NOT, T.span, X); }
expr(A) ::= value(A).

// Predicates take values, so they do not chain.
expr(A) ::= value(X) comparison(K) value(Y). { A = build_binary(b, K, X, Y); }
expr(A) ::= value(X) IS not(N) NULL. {
    A = build_unary(b, AST_IS_NULL, X->span, X);
    A->negated = N;
}
expr(A) ::= value(X) IS not(N) DISTINCT FROM value(Y). {
    A = build_binary(b, AST_IS_DISTINCT, X, Y);
    A->negated = N;
}
expr(A) ::= value(X) not(N) BETWEEN value(Y) AND value(Z). {
    A = build_binary(b, AST_BETWEEN, X, Y);
    build_operand(b, A, Z);
    A->negated = N;
}
expr(A) ::= value(X) not(N) IN OPEN exprs(L) CLOSE. {
    A = build_unary(b, AST_IN, X->span, X);
    build_operands(b, A, L);
    A->negated = N;
}
expr(A) ::= value(X) not(N) LIKE value(Y) escape(E). {
    A = build_binary(b, AST_LIKE, X, Y);
    A->negated = N;
    A->text = E;
}

%type comparison {AstExprKind}
comparison(A) ::= EQUAL.             { A = AST_EQUAL; }
comparison(A) ::= NOT_EQUAL|DIAMOND. { A = AST_NOT_EQUAL; }
comparison(A) ::= LESS.              { A = AST_LESS; }
comparison(A) ::= LESS_EQUAL.        { A = AST_LESS_EQUAL; }
comparison(A) ::= GREATER.           { A = AST_GREATER; }
comparison(A) ::= GREATER_EQUAL.     { A = AST_GREATER_EQUAL; }

%type not {bool}
not(A) ::= .    { A = false; }
not(A) ::= NOT. { A = true; }

%type escape {const char *}
escape(A) ::= .                 { A = NULL; }
escape(A) ::= ESCAPE STRING(T). { A = build_string(b, T); }

%type value {AstExpr *}
value(A) ::= value(X) CONCAT value(Y).  { A = build_binary(b, AST_CONCAT, X, Y); }
value(A) ::= value(X) PLUS value(Y).    { A = build_binary(b, AST_ADD, X, Y); }
value(A) ::= value(X) MINUS value(Y).   { A = build_binary(b, AST_SUBTRACT, X, Y); }
value(A) ::= value(X) STAR value(Y).    { A = build_binary(b, AST_MULTIPLY, X, Y); }
value(A) ::= value(X) SLASH value(Y).   { A = build_binary(b, AST_DIVIDE, X, Y); }
value(A) ::= value(X) PERCENT value(Y). { A = build_binary(b, AST_MODULO, X, Y); }
value(A) ::= factor(A).

// A minus sign joins the number after it, or the least BIGINT could not be written. So a bare
// number is the one factor that cannot be negated.
%type factor {AstExpr *}
factor(A) ::= unsigned_number(A).
factor(A) ::= negatable(A).

%type negatable {AstExpr *}
negatable(A) ::= MINUS(T) negatable(X). { A = build_unary(b, AST_NEGATE, T.span, X); }
negatable(A) ::= PLUS(T) factor(X).     { A = build_unary(b, AST_PLUS, T.span, X); }
negatable(A) ::= negative_number(A).
negatable(A) ::= primary(A).

%type unsigned_number {AstExpr *}
unsigned_number(A) ::= INTEGER|DECIMAL|DOUBLE(N). { A = build_number(b, NULL, N); }

%type negative_number {AstExpr *}
negative_number(A) ::= MINUS(T) INTEGER|DECIMAL|DOUBLE(N). { A = build_number(b, &T, N); }

%type literal {AstExpr *}
literal(A) ::= NULL(T).   { A = build_leaf(b, AST_NULL, T.span); }
literal(A) ::= FALSE(T).  { A = build_leaf(b, AST_BOOLEAN, T.span); }
literal(A) ::= TRUE(T).   { A = build_leaf(b, AST_BOOLEAN, T.span); A->integer = 1; }
literal(A) ::= STRING(T). { A = build_leaf(b, AST_STRING, T.span); A->text = build_string(b, T); }

%type constant {AstExpr *}
constant(A) ::= literal(A).
constant(A) ::= unsigned_number(A).
constant(A) ::= negative_number(A).

%type primary {AstExpr *}
primary(A) ::= literal(A).
primary(A) ::= OPEN(T) expr(X) CLOSE. { A = X; A->span = build_span(b, T.span); }
primary(A) ::= name(N). { A = build_leaf(b, AST_COLUMN, N.span); A->name = N; }
primary(A) ::= name(Q) DOT name(N). {
    A = build_leaf(b, AST_COLUMN, Q.span);
    A->qualifier = Q;
    A->name = N;
}
primary(A) ::= name(N) OPEN CLOSE. { A = build_leaf(b, AST_CALL, N.span); A->name = N; }
primary(A) ::= name(N) OPEN arguments(L) CLOSE. {
    A = build_node(b, AST_CALL, N.span, L);
    A->name = N;
}
primary(A) ::= name(N) OPEN STAR CLOSE. {
    A = build_leaf(b, AST_CALL, N.span);
    A->name = N;
    A->star = true;
}
primary(A) ::= primary(X) OPEN_BRACKET expr(I) CLOSE_BRACKET. {
    A = build_binary(b, AST_SUBSCRIPT, X, I);
}
primary(A) ::= primary(X) ARROW name(N). { A = build_unary(b, AST_FIELD, X->span, X); A->name = N; }
primary(A) ::= CAST(T) OPEN expr(X) AS type(Y) CLOSE. { A = build_cast(b, T, X, Y); }
primary(A) ::= ARRAY(T) OPEN_BRACKET optional_exprs(L) CLOSE_BRACKET. {
    A = build_node(b, AST_ARRAY, T.span, L);
}
primary(A) ::= MAP(T) OPEN CLOSE.            { A = build_leaf(b, AST_MAP, T.span); }
primary(A) ::= MAP(T) OPEN entries(L) CLOSE. { A = build_node(b, AST_MAP, T.span, L); }
primary(A) ::= STRUCT(T) OPEN CLOSE.           { A = build_leaf(b, AST_STRUCT, T.span); }
primary(A) ::= STRUCT(T) OPEN fields(F) CLOSE. { A = F; A->span = build_span(b, T.span); }
primary(A) ::= case(A) END. { A->span = build_span(b, A->span); }
primary(A) ::= case(A) ELSE expr(X) END. { build_operand(b, A, X); A->has_else = true; }

%type arguments {AstExprList}
arguments(A) ::= argument(E).                    { A = (AstExprList){0}; PUSH(A, E); }
arguments(A) ::= arguments(A) COMMA argument(E). { PUSH(A, E); }

// Until the arrow, one parameter in parentheses cannot be told from an expression.
%type argument {AstExpr *}
argument(A) ::= expr(A).
argument(A) ::= name(N) LAMBDA expr(E). { A = build_lambda(b, N.span, &N, 1, E); }
argument(A) ::= OPEN(T) expr(X) CLOSE LAMBDA expr(E). {
    AstName parameter = build_parameter(b, X);
    A = build_lambda(b, T.span, &parameter, 1, E);
}
argument(A) ::= OPEN(T) parameters(P) CLOSE LAMBDA expr(E). {
    A = build_lambda(b, T.span, P.items, P.count, E);
}

%type parameters {AstNameList}
parameters(A) ::= name(X) COMMA name(Y).       { A = (AstNameList){0}; PUSH(A, X); PUSH(A, Y); }
parameters(A) ::= parameters(A) COMMA name(N). { PUSH(A, N); }

%type entries {AstExprList}
entries(A) ::= expr(K) ASSIGN expr(V). { A = (AstExprList){0}; PUSH(A, K); PUSH(A, V); }
entries(A) ::= entries(A) COMMA expr(K) ASSIGN expr(V). { PUSH(A, K); PUSH(A, V); }

%type fields {AstExpr *}
fields(A) ::= name(N) ASSIGN expr(X). {
    A = build_unary(b, AST_STRUCT, N.span, X);
    PUSH(A->field_names, N);
}
fields(A) ::= fields(A) COMMA name(N) ASSIGN expr(X). {
    build_operand(b, A, X);
    PUSH(A->field_names, N);
}

%type case {AstExpr *}
case(A) ::= case_start(A) when(L). { build_operands(b, A, L); }
case(A) ::= case(A) when(L).       { build_operands(b, A, L); }

%type case_start {AstExpr *}
case_start(A) ::= CASE(T).         { A = build_leaf(b, AST_SEARCHED_CASE, T.span); }
case_start(A) ::= CASE(T) expr(X). { A = build_unary(b, AST_SIMPLE_CASE, T.span, X); }

%type when {AstExprList}
when(A) ::= WHEN expr(X) THEN expr(Y). { A = (AstExprList){0}; PUSH(A, X); PUSH(A, Y); }

// engine.h is implemented here, where lemon's tables are in scope.
%code {
void engine_run(Builder *b, const TokenList *tokens)
{
    /* Not zeroed, since few statements reach far into the stack. */
    yyParser *engine = memory_resize(NULL, 1, sizeof *engine);
    grammarInit(engine, b);
    for (size_t i = 0; i < tokens->count && !b->refused && b->status == STATUS_OK; i++) {
        grammar(engine, tokens->items[i].kind, tokens->items[i]);
        b->last_read = tokens->items[i].span;
    }
    if (!b->refused && b->status == STATUS_OK)
        grammar(engine, TOKEN_END_OF_TEXT, (Token){0});
    grammarFinalize(engine);
    free(engine);
}

/* The loop of grammar(), on states alone. */
ProbeResult probe_advance(Probe *probe, int token_kind)
{
    while (probe->top + 1 < ENGINE_STACK_SIZE) {
        YYACTIONTYPE state = probe->states[probe->top];
        YYACTIONTYPE action = yy_find_shift_action((YYCODETYPE)token_kind, state);
        if (action <= YY_MAX_SHIFTREDUCE) {
            bool as_word = token_keyword(token_kind) != NULL &&
                           action == yy_find_shift_action(TOKEN_WORD, state);
            if (action > YY_MAX_SHIFT)
                action += YY_MIN_REDUCE - YY_MIN_SHIFTREDUCE;
            probe->states[++probe->top] = action;
            return as_word ? PROBE_TAKEN_AS_WORD : PROBE_TAKEN;
        }
        if (action < YY_MIN_REDUCE)
            break;
        int rule = action - YY_MIN_REDUCE;
        probe->top -= (size_t)-yyRuleInfoNRhs[rule];
        state = yy_find_reduce_action(probe->states[probe->top], yyRuleInfoLhs[rule]);
        probe->states[++probe->top] = state;
    }
    return PROBE_REFUSED;
}

int engine_token_kind_count(void)
{
    return YYNTOKEN;
}
}
