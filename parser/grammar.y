// grammar.y: weir's SQL, one statement at a time. Actions only build the tree, through builder.h.
//
// To add a keyword, use it here, add it to %fallback unless it must be reserved, and list it in
// lexer.c. A keyword that falls back is taken for a name, without a conflict being reported,
// wherever a rule may end and a name may also follow.
// ORDER, UNION and SLIDING are keywords only before BY, ALL and "(", which parser.c sees to.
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
    ADD ADVANCE ALL ALTER ARRAY ASC ASSERT BEGINNING CASCADE CHANGES COLUMN CONSUMER DEAD DEFINE
    DELETE DESC ESCAPE EXISTS EXPLAIN EXTENDED FINAL FIRST FLUSH FOR FUNCTION FUNCTIONS GLOBAL GRACE
    GROUPS HEADER HEADERS HOPPING ID IDLE IF INTERVAL KEY LAG LAST LETTERS LIST MAP NULLS PAUSE
    PERIOD PRIMARY PRINT PROPERTIES QUERIES QUERY REPLACE REPLAY RESUME RETENTION RETURNS SAMPLE
    SCHEMA SESSION SET SHOW SIZE SLIDING SOURCE STREAM STREAMS STRUCT SUBJECT TABLE TABLES TERMINATE
    TIMEOUT TOPIC TOPICS TUMBLING TYPE TYPES UNDEFINE UNSET VARIABLES.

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

// Its value is where it starts.
%type explainable {Span}
explainable(A) ::= select(S). {
    A = S->span;
    STATEMENT->kind = AST_SELECT;
    STATEMENT->select = S;
}
explainable(A) ::= CREATE(K) or_replace source_kind new_subject with AS select(S). {
    A = K.span;
    STATEMENT->kind = AST_CREATE_AS_SELECT;
    STATEMENT->select = S;
}
explainable(A) ::= INSERT(K) INTO subject inserted_select(S). {
    A = K.span;
    STATEMENT->kind = AST_INSERT_SELECT;
    STATEMENT->select = S;
}

// A query may start with WITH too, so the properties cannot be an empty rule here.
%type inserted_select {AstSelect *}
inserted_select(A) ::= select(A).
inserted_select(A) ::= WITH OPEN properties CLOSE select(S). { A = S; }

statement ::= CREATE or_replace source_kind new_subject definition. {
    STATEMENT->kind = AST_CREATE_SOURCE;
}
statement ::= CREATE or_replace SOURCE source_kind new_subject definition. {
    STATEMENT->kind = AST_CREATE_SOURCE;
    STATEMENT->read_only = true;
}
statement ::= CREATE or_replace GLOBAL TABLE new_subject definition. {
    STATEMENT->kind = AST_CREATE_SOURCE;
    STATEMENT->source_kind = AST_TABLE;
    STATEMENT->global = true;
}
statement ::= CREATE TYPE new_subject AS type(T).        { build_create_type(b, T); }
statement ::= ALTER source_kind subject additions.       { STATEMENT->kind = AST_ALTER_SOURCE; }
statement ::= DROP source_kind old_subject delete_topic. { STATEMENT->kind = AST_DROP_SOURCE; }
statement ::= DROP TYPE old_subject.                     { STATEMENT->kind = AST_DROP_TYPE; }

or_replace ::= .
or_replace ::= OR REPLACE. { STATEMENT->or_replace = true; }

source_kind ::= STREAM. { STATEMENT->source_kind = AST_STREAM; }
source_kind ::= TABLE.  { STATEMENT->source_kind = AST_TABLE; }

new_subject ::= subject.
new_subject ::= if_not_exists subject.
if_not_exists ::= IF NOT EXISTS. { STATEMENT->if_not_exists = true; }

old_subject ::= subject.
old_subject ::= if_exists subject.
if_exists ::= IF EXISTS. { STATEMENT->if_exists = true; }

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

// Topics

statement ::= CREATE TOPIC new_topic with.       { STATEMENT->kind = AST_CREATE_TOPIC; }
statement ::= DROP TOPIC old_topic cascade.      { STATEMENT->kind = AST_DROP_TOPIC; }
statement ::= DESCRIBE TOPIC string_subject.     { STATEMENT->kind = AST_DESCRIBE_TOPIC; }
statement ::= show CONSUMER GROUPS.              { STATEMENT->kind = AST_SHOW_CONSUMER_GROUPS; }
statement ::= show LAG.                          { STATEMENT->kind = AST_SHOW_LAG; }
statement ::= show LAG FOR subject.              { STATEMENT->kind = AST_SHOW_LAG; }
statement ::= ALTER TOPIC string_subject SET OPEN properties CLOSE. {
    STATEMENT->kind = AST_ALTER_TOPIC;
}
// A stream or a table may be called TOPIC.
statement ::= DESCRIBE TOPIC(T) extended. {
    STATEMENT->kind = AST_DESCRIBE_SOURCE;
    STATEMENT->name = build_name(b, T);
}

new_topic ::= string_subject.
new_topic ::= if_not_exists string_subject.
old_topic ::= string_subject.
old_topic ::= if_exists string_subject.

cascade ::= .
cascade ::= CASCADE. { STATEMENT->cascade = true; }

// Functions

statement ::= CREATE or_replace FUNCTION new_subject signature RETURNS type(T) AS expr(E). {
    STATEMENT->kind = AST_CREATE_FUNCTION;
    STATEMENT->type = T;
    STATEMENT->expr = E;
}
statement ::= DROP FUNCTION old_subject. { STATEMENT->kind = AST_DROP_FUNCTION; }

signature ::= OPEN CLOSE.
signature ::= OPEN typed_parameters CLOSE.
typed_parameters ::= typed_parameter.
typed_parameters ::= typed_parameters COMMA typed_parameter.
typed_parameter ::= name(N) type(T). {
    PUSH(STATEMENT->columns, (AstColumn){.span = build_span(b, N.span), .name = N, .type = T});
}

// INSERT and DELETE

statement ::= DELETE FROM subject where(E). {
    STATEMENT->kind = AST_DELETE;
    STATEMENT->expr = E;
}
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
select(A) ::= ordered_select(A).
select(A) ::= WITH(T) named_selects(L) ordered_select(S). {
    A = S;
    A->with = L;
    A->span = build_span(b, T.span);
}

%type named_selects {AstNamedSelectList}
named_selects(A) ::= named_select(N).                        { A = (AstNamedSelectList){0}; PUSH(A, N); }
named_selects(A) ::= named_selects(A) COMMA named_select(N). { PUSH(A, N); }

%type named_select {AstNamedSelect}
named_select(A) ::= name(N) AS subquery(S). { A = (AstNamedSelect){.name = N, .select = S}; }

%type subquery {AstSelect *}
subquery(A) ::= nest select(S) unnest. { A = S; }

nest ::= OPEN.    { build_nest(b); }
unnest ::= CLOSE. { b->nesting--; }

%type ordered_select {AstSelect *}
ordered_select(A) ::= union(A) order_by(O) emit(E) limit(L). {
    A->span = build_span(b, A->span);
    A->order_by = O;
    A->emit_span = E.span;
    A->limit = L;
    if (E.kind != TOKEN_END_OF_TEXT)
        A->emit = E.kind == TOKEN_FINAL ? AST_EMIT_FINAL : AST_EMIT_CHANGES;
}

%type union {AstSelect *}
union(A) ::= branch(A).
union(A) ::= union(A) UNION ALL branch(S). { PUSH(A->union_all, S); }

%type branch {AstSelect *}
branch(A) ::= SELECT(K) distinct_on(D) items(I) FROM relation(R) joins(J) distinct_within(T)
              window(W) where(F) group_by(G) partition_by(P) having(H). {
    A = ARENA_NEW(b->arena, AstSelect);
    *A = (AstSelect){.span = build_span(b, K.span), .distinct_on = D, .items = I, .from = *R,
                     .joins = J, .distinct_within = T, .where = F, .group_by = G,
                     .partition_by = P, .having = H};
    if (W != NULL)
        A->window = *W;
}

branch(A) ::= subquery(S). { A = build_reading_of(b, S); }

%type distinct_on {AstExprList}
distinct_on(A) ::= .                                { A = (AstExprList){0}; }
distinct_on(A) ::= DISTINCT ON OPEN exprs(L) CLOSE. { A = L; }

%type distinct_within {AstDuration}
distinct_within(A) ::= .                   { A = (AstDuration){0}; }
distinct_within(A) ::= WITHIN duration(D). { A = D; }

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

%type relation {AstRelation *}
relation(A) ::= rows_source(A) alias(L). { A->alias = L; }

%type rows_source {AstRelation *}
rows_source(A) ::= name(N). { A = build_relation(b, N.span, (AstRelation){.name = N}); }
rows_source(A) ::= subquery(S). {
    A = build_relation(b, S->span, (AstRelation){.kind = AST_RELATION_SUBQUERY, .select = S});
}
rows_source(A) ::= name(N) nest rows_source(I) more_arguments(L) unnest. {
    AstRelation call = {.kind = AST_RELATION_CALL, .name = N, .input = I, .arguments = L};
    A = build_relation(b, N.span, call);
}

%type more_arguments {AstExprList}
more_arguments(A) ::= .               { A = (AstExprList){0}; }
more_arguments(A) ::= COMMA exprs(L). { A = L; }

%type joins {AstJoinList}
joins(A) ::= . { A = (AstJoinList){0}; }
joins(A) ::= joins(A) join(J) relation(R) within(W) ON expr(E). {
    J->span = build_span(b, J->span);
    J->right = *R;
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
window_shape(A) ::= SLIDING OPEN SIZE duration(D).  { A = build_window(b, AST_WINDOW_SLIDING, D); }
window_shape(A) ::= SESSION OPEN duration(D).       { A = build_window(b, AST_WINDOW_SESSION, D); }
window_shape(A) ::= HOPPING OPEN SIZE duration(D) COMMA ADVANCE BY duration(H). {
    A = build_window(b, AST_WINDOW_HOPPING, D);
    A->advance = H;
}
window_shape(A) ::= window_shape(A) COMMA RETENTION(T) duration(D). {
    build_window_option(b, &A->retention, T, "RETENTION", D);
}
window_shape(A) ::= window_shape(A) COMMA GRACE(T) PERIOD duration(D). {
    build_window_option(b, &A->grace, T, "GRACE PERIOD", D);
}
window_shape(A) ::= window_shape(A) COMMA IDLE(T) TIMEOUT duration(D). {
    build_window_option(b, &A->idle_timeout, T, "IDLE TIMEOUT", D);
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

%type order_by {AstOrderList}
order_by(A) ::= .                    { A = (AstOrderList){0}; }
order_by(A) ::= ORDER BY orders(L).  { A = L; }

%type orders {AstOrderList}
orders(A) ::= order(O).                 { A = (AstOrderList){0}; PUSH(A, O); }
orders(A) ::= orders(A) COMMA order(O). { PUSH(A, O); }

%type order {AstOrder}
order(A) ::= expr(E) descending(D) nulls(N). { A = (AstOrder){E, D, N}; }

%type descending {bool}
descending(A) ::= .     { A = false; }
descending(A) ::= ASC.  { A = false; }
descending(A) ::= DESC. { A = true; }

%type nulls {AstNulls}
nulls(A) ::= .            { A = AST_NULLS_DEFAULT; }
nulls(A) ::= NULLS FIRST. { A = AST_NULLS_FIRST; }
nulls(A) ::= NULLS LAST.  { A = AST_NULLS_LAST; }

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
primary(A) ::= name(N) OPEN DISTINCT arguments(L) CLOSE. {
    A = build_node(b, AST_CALL, N.span, L);
    A->name = N;
    A->distinct = true;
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
