#include "cli/shell/completion.h"

#include <ctype.h>
#include <strings.h>

#include "base/clock.h"
#include "cli/client/answer.h"
#include "cli/shell/commands.h"
#include "cli/terminal/display.h"
#include "parser/lexer.h"
#include "parser/print.h"
#include "planner/properties.h"

enum {
    PATIENCE_MS = 2000,
    MOST_SOURCES_DESCRIBED = 20,
    MOST_TOKEN_KINDS = 512,
};

typedef struct Search {
    Client *client;
    Arena *arena;
    int64_t deadline_ms;
    TokenList tokens; /* Of the statement that the cursor is in. */
    size_t before;    /* So many of them come before the word. */
    Bytes typed;      /* The word, without an opening quote. */
    char quote;       /* That quote, or NUL. */
    bool is_lower_case;
    VECTOR(json_object *) answers;
    Completion found;
} Search;

/* Offering */

static bool is_wanted(const Search *search, Bytes name)
{
    return name.length >= search->typed.length &&
           strncasecmp(name.data, search->typed.data, search->typed.length) == 0;
}

static void add_choice(Search *search, Buffer *choice, const char *ending)
{
    Buffer escaped = {0};
    display_escape(&escaped, buffer_bytes(choice));
    if (escaped.length == choice->length) /* The editor would show the rest as it is. */
        VECTOR_PUSH_IN(search->arena, &search->found.choices,
                       arena_format(search->arena, "%s%s", buffer_text(choice), ending));
    buffer_free(&escaped);
    buffer_free(choice);
}

/* For a word that means the same in any case. */
static void offer_word(Search *search, Bytes word, const char *ending)
{
    if (search->quote != '\0' || !is_wanted(search, word))
        return;
    Buffer choice = {0};
    for (size_t i = 0; i < word.length; i++) {
        int letter = (uint8_t)word.data[i];
        buffer_append_byte(&choice,
                           (uint8_t)(search->is_lower_case ? tolower(letter) : toupper(letter)));
    }
    add_choice(search, &choice, ending);
}

static void offer_words(Search *search, const char *words)
{
    for (size_t length; (length = strcspn(words, " ")) > 0;
         words += length + (words[length] == ' '))
        offer_word(search, (Bytes){words, length}, " ");
}

static void offer_name(Search *search, const char *name, const char *ending)
{
    if (name_is_plain(name) && search->quote == '\0') {
        offer_word(search, bytes_of(name), ending);
    } else if (search->quote != '\'' && is_wanted(search, bytes_of(name))) {
        Buffer choice = {0};
        if (name_is_plain(name))
            buffer_append_format(&choice, "`%s`", name);
        else
            ast_print_name(&choice, name);
        add_choice(search, &choice, ending);
    }
}

static void offer_string(Search *search, const char *text, const char *ending)
{
    if (search->quote == '`' || !is_wanted(search, bytes_of(text)))
        return;
    Buffer choice = {0};
    ast_print_string(&choice, text);
    add_choice(search, &choice, ending);
}

/* Asking the server */

/* A member of the statement's entity, or NULL. It lasts as long as the search. */
static json_object *ask(Search *search, const char *sql, const char *member)
{
    json_object *entities = NULL;
    Error ignored; /* A statement that is run will tell of it. */
    if (client_ask_sql(search->client, sql, search->deadline_ms, &entities, &ignored) != STATUS_OK)
        return NULL;
    VECTOR_PUSH_IN(search->arena, &search->answers, entities);
    return answer_count(entities) > 0
               ? answer_member(json_object_array_get_idx(entities, 0), member)
               : NULL;
}

typedef void Offer(Search *search, const char *name, const char *ending);

static void offer_each(Search *search, json_object *objects, const char *member, Offer *offer,
                       const char *ending)
{
    for (size_t i = 0; i < answer_count(objects); i++)
        offer(search, answer_text(json_object_array_get_idx(objects, i), member), ending);
}

static void offer_streams(Search *search)
{
    offer_each(search, ask(search, "SHOW STREAMS;", "streams"), "name", offer_name, " ");
}

static void offer_tables(Search *search)
{
    offer_each(search, ask(search, "SHOW TABLES;", "tables"), "name", offer_name, " ");
}

static void offer_sources(Search *search)
{
    offer_streams(search);
    offer_tables(search);
}

static void offer_queries(Search *search)
{
    offer_each(search, ask(search, "SHOW QUERIES;", "queries"), "id", offer_name, "");
}

static void offer_topics(Search *search)
{
    offer_each(search, ask(search, "SHOW TOPICS;", "topics"), "name", offer_string, " ");
}

static void offer_function(Search *search, const char *name, const char *ending)
{
    offer_word(search, bytes_of(name), ending);
}

static void offer_functions(Search *search, const char *ending)
{
    offer_each(search, ask(search, "SHOW FUNCTIONS;", "functions"), "name", offer_function, ending);
}

static void offer_function_names(Search *search)
{
    offer_functions(search, "");
}

static void offer_settings(Search *search)
{
    json_object *settings = ask(search, "SHOW PROPERTIES;", "properties");
    for (size_t i = 0; i < answer_count(settings); i++) {
        json_object *setting = json_object_array_get_idx(settings, i);
        if (strcmp(answer_text(setting, "level"), "QUERY") == 0)
            offer_string(search, answer_text(setting, "name"), " ");
    }
}

/* Columns */

/* The kind of the token so far before the word, of which the nearest is 1. */
static int kind_before(const Search *search, size_t distance)
{
    return distance <= search->before ? search->tokens.items[search->before - distance].kind
                                      : TOKEN_END_OF_TEXT;
}

static const char *text_of(const Search *search, size_t index)
{
    return arena_copy_bytes(search->arena, token_bytes(search->tokens.items[index])).data;
}

static json_object *ask_fields(Search *search, const char *written_name)
{
    const char *sql = arena_format(search->arena, "DESCRIBE %s;", written_name);
    return answer_member(ask(search, sql, "sourceDescription"), "fields");
}

static bool names_source(const Search *search, size_t index)
{
    int kind = search->tokens.items[index - 1].kind;
    return kind == TOKEN_FROM || kind == TOKEN_JOIN || kind == TOKEN_INTO;
}

/* Whether the source at `index` is called so, by its name or by an alias. */
static bool is_called(const Search *search, size_t index, Token qualifier)
{
    const Token *tokens = search->tokens.items;
    size_t alias = index + 1;
    alias += alias < search->tokens.count && tokens[alias].kind == TOKEN_AS;
    return token_is_spelt(tokens[index], token_bytes(qualifier)) ||
           (alias < search->tokens.count && token_is_spelt(tokens[alias], token_bytes(qualifier)));
}

typedef void FieldsVisitor(Search *search, json_object *fields);

static void visit_listed_sources(Search *search, json_object *sources, FieldsVisitor *visit)
{
    for (size_t i = 0; i < answer_count(sources) && i < MOST_SOURCES_DESCRIBED; i++) {
        Buffer name = {0};
        ast_print_name(&name, answer_text(json_object_array_get_idx(sources, i), "name"));
        visit(search, ask_fields(search, buffer_text(&name)));
        buffer_free(&name);
    }
}

/* Those that the statement names or, until it names one, those that there are. */
static void visit_sources(Search *search, FieldsVisitor *visit)
{
    bool is_qualified = kind_before(search, 1) == TOKEN_DOT && search->before >= 2;
    bool has_named = false;
    for (size_t i = 1; i < search->tokens.count; i++) {
        if (!names_source(search, i) ||
            (is_qualified && !is_called(search, i, search->tokens.items[search->before - 2])))
            continue;
        has_named = true;
        visit(search, ask_fields(search, text_of(search, i)));
    }
    if (has_named)
        return;
    visit_listed_sources(search, ask(search, "SHOW STREAMS;", "streams"), visit);
    visit_listed_sources(search, ask(search, "SHOW TABLES;", "tables"), visit);
}

static void offer_fields(Search *search, json_object *fields)
{
    offer_each(search, fields, "name", offer_name, "");
}

static void offer_columns(Search *search)
{
    visit_sources(search, offer_fields);
}

/* The fields of whichever struct has the name before the arrow. */
static void offer_inner_fields(Search *search, json_object *fields)
{
    Token parent = search->tokens.items[search->before - 2];
    for (size_t i = 0; i < answer_count(fields); i++) {
        json_object *field = json_object_array_get_idx(fields, i);
        json_object *inner = answer_member(answer_member(field, "schema"), "fields");
        const char *name = answer_text(field, "name");
        if (token_is_spelt(parent, bytes_of(name)) ||
            token_is_spelt(parent, bytes_of(arena_format(search->arena, "`%s`", name))))
            offer_fields(search, inner);
        else
            offer_inner_fields(search, inner);
    }
}

static void offer_struct_fields(Search *search)
{
    if (search->before >= 2)
        visit_sources(search, offer_inner_fields);
}

static void offer_operands(Search *search)
{
    offer_columns(search);
    if (search->typed.length == 0) /* Hundreds of functions would bury the columns. */
        return;
    offer_functions(search, "(");
    offer_words(search, "ARRAY BETWEEN CASE CAST DISTINCT FALSE IN LIKE MAP NOT NULL SELECT "
                        "STRUCT TRUE");
    for (PseudoColumn pseudo = 0; pseudo <= PSEUDO_WINDOWEND; pseudo++)
        offer_name(search, pseudo_column(pseudo).name, "");
}

/* What follows what */

static void offer_keywords(Search *search)
{
    if (search->typed.length == 0)
        return;
    for (int kind = 0; kind < MOST_TOKEN_KINDS; kind++) {
        if (token_keyword(kind) != NULL)
            offer_words(search, token_keyword(kind));
    }
    offer_words(search, "BIGINT BOOLEAN BYTES DATE DECIMAL DOUBLE INTEGER STRING TIME TIMESTAMP "
                        "VARCHAR DAYS HOURS MINUTES SECONDS MILLISECONDS");
}

static void offer_openings(Search *search)
{
    offer_words(search,
                "ALTER ASSERT CREATE DEFINE DELETE DESCRIBE DROP EXPLAIN FLUSH INSERT PAUSE "
                "PRINT REPLAY RESUME SELECT SHOW TERMINATE UNDEFINE UNSET");
    for (const LocalCommand *command = local_commands; command->name != NULL; command++)
        offer_word(search, (Bytes){command->name, strcspn(command->name, " ")}, " ");
}

static void offer_properties(Search *search)
{
    for (PropertyId id = 0; id < PROPERTY_COUNT; id++) {
        if (id != PROPERTY_CLIENT_TUNING)
            offer_word(search, bytes_of(property_name(id)), "=");
    }
}

static bool is_in_with_list(const Search *search)
{
    for (size_t distance = 1; distance < search->before; distance++) {
        int kind = kind_before(search, distance);
        if (kind == TOKEN_OPEN || kind == TOKEN_CLOSE)
            return kind == TOKEN_OPEN && kind_before(search, distance + 1) == TOKEN_WITH;
    }
    return false;
}

#define SHOWN \
    "ALL CONSUMER DEAD FUNCTIONS LAG PROPERTIES QUERIES STREAMS TABLES TOPICS TYPES VARIABLES"

/* The first rule that matches applies. */
static const struct {
    int opening; /* The statement's first token, or 0 for any. */
    int previous;
    const char *words;
    void (*offer)(Search *search);
} rules[] = {
    {TOKEN_SHOW, TOKEN_SHOW, SHOWN},
    {TOKEN_LIST, TOKEN_LIST, SHOWN},
    {TOKEN_SHOW, TOKEN_FOR, "", offer_queries},
    {TOKEN_REPLAY, TOKEN_FOR, "", offer_queries},
    {TOKEN_CREATE, TOKEN_CREATE, "GLOBAL OR SOURCE STREAM TABLE TYPE"},
    {TOKEN_CREATE, TOKEN_STREAM, "IF"},
    {TOKEN_CREATE, TOKEN_TABLE, "IF"},
    {TOKEN_DROP, TOKEN_DROP, "STREAM TABLE TOPIC TYPE"},
    {TOKEN_DROP, TOKEN_EXISTS, "", offer_sources},
    {TOKEN_DESCRIBE, TOKEN_DESCRIBE, "FUNCTION TOPIC", offer_sources},
    {TOKEN_DESCRIBE, TOKEN_FUNCTION, "", offer_function_names},
    {TOKEN_EXPLAIN, TOKEN_EXPLAIN, "CREATE INSERT SELECT", offer_queries},
    {TOKEN_TERMINATE, TOKEN_TERMINATE, "ALL", offer_queries},
    {TOKEN_PAUSE, TOKEN_PAUSE, "ALL", offer_queries},
    {TOKEN_RESUME, TOKEN_RESUME, "ALL", offer_queries},
    {TOKEN_PRINT, TOKEN_PRINT, "", offer_topics},
    {TOKEN_PRINT, TOKEN_FROM, "BEGINNING"},
    {TOKEN_SET, TOKEN_SET, "", offer_settings},
    {TOKEN_UNSET, TOKEN_UNSET, "", offer_settings},
    {0, TOKEN_FROM, "", offer_sources},
    {0, TOKEN_JOIN, "", offer_sources},
    {0, TOKEN_INTO, "", offer_sources},
    {0, TOKEN_STREAM, "IF", offer_streams},
    {0, TOKEN_TABLE, "IF", offer_tables},
    {0, TOKEN_TOPIC, "", offer_topics},
    {0, TOKEN_DOT, "", offer_columns},
    {0, TOKEN_ARROW, "", offer_struct_fields},
    {0, TOKEN_EMIT, "CHANGES FINAL"},
    {0, TOKEN_WINDOW, "HOPPING SESSION SLIDING TUMBLING"},
    {0, TOKEN_INSERT, "INTO"},
    {0, TOKEN_GROUP, "BY"},
    {0, TOKEN_ORDER, "BY"},
    {0, TOKEN_PARTITION, "BY"},
};

static bool expects_operand(const Search *search)
{
    static const int kinds[] = {
        TOKEN_SELECT,
        TOKEN_DISTINCT,
        TOKEN_COMMA,
        TOKEN_OPEN,
        TOKEN_OPEN_BRACKET,
        TOKEN_WHERE,
        TOKEN_ON,
        TOKEN_BY,
        TOKEN_HAVING,
        TOKEN_AND,
        TOKEN_OR,
        TOKEN_NOT,
        TOKEN_WHEN,
        TOKEN_THEN,
        TOKEN_ELSE,
        TOKEN_BETWEEN,
        TOKEN_EQUAL,
        TOKEN_NOT_EQUAL,
        TOKEN_DIAMOND,
        TOKEN_LESS,
        TOKEN_LESS_EQUAL,
        TOKEN_GREATER,
        TOKEN_GREATER_EQUAL,
        TOKEN_PLUS,
        TOKEN_MINUS,
        TOKEN_SLASH,
        TOKEN_PERCENT,
        TOKEN_CONCAT,
        TOKEN_ASSIGN,
        TOKEN_LAMBDA,
    };
    int previous = kind_before(search, 1);
    int earlier = kind_before(search, 2);
    if (previous == TOKEN_STAR) /* It multiplies, unless it stands for every column. */
        return earlier != TOKEN_SELECT && earlier != TOKEN_COMMA && earlier != TOKEN_DOT;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i] == previous)
            return true;
    }
    return false;
}

/* Outside a query or an INSERT there are no expressions, but types and the like. */
static bool has_expressions(const Search *search)
{
    for (size_t i = 0; i < search->before; i++) {
        int kind = search->tokens.items[i].kind;
        if (kind == TOKEN_SELECT || kind == TOKEN_INSERT || kind == TOKEN_DELETE)
            return true;
    }
    return false;
}

static void offer_in_statement(Search *search)
{
    int previous = kind_before(search, 1);
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].previous != previous ||
            (rules[i].opening != 0 && rules[i].opening != search->tokens.items[0].kind))
            continue;
        offer_words(search, rules[i].words);
        if (rules[i].offer != NULL)
            rules[i].offer(search);
        return;
    }
    if (is_in_with_list(search))
        offer_properties(search);
    else if (expects_operand(search) && has_expressions(search) &&
             kind_before(search, 2) != TOKEN_TUMBLING && kind_before(search, 2) != TOKEN_HOPPING)
        offer_operands(search);
    else
        offer_keywords(search);
}

/* Reading the text */

static bool is_word(Token token)
{
    return token.kind == TOKEN_WORD || token_keyword(token.kind) != NULL ||
           (token.kind == TOKEN_UNCLOSED && strchr("'`", token.start[0]) != NULL);
}

/* The two sides are read apart, so that a quote left open at the cursor does not take the rest. */
static void read_tokens(Search *search, Bytes text, size_t cursor)
{
    TokenList *tokens = &search->tokens;
    Lexer lexer = lexer_of(sql_piece_of((Bytes){text.data, cursor}));
    search->found.word = (Bytes){text.data + cursor, 0};
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END_OF_TEXT;) {
        if (token.kind == TOKEN_SEMICOLON)
            tokens->count = 0;
        else if (lexer.rest.text.length == 0 && is_word(token))
            search->found.word = token_bytes(token);
        else
            VECTOR_PUSH_IN(search->arena, tokens, token);
    }
    search->before = tokens->count;
    lexer = lexer_of(sql_piece_of(bytes_after(text, cursor)));
    for (Token token;
         (token = lexer_next(&lexer)).kind != TOKEN_END_OF_TEXT && token.kind != TOKEN_SEMICOLON;)
        VECTOR_PUSH_IN(search->arena, tokens, token);
}

static int compare_choices(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void sort_choices(Completion *found)
{
    if (found->choices.count == 0)
        return;
    const char **choices = found->choices.items;
    qsort((void *)choices, found->choices.count, sizeof *choices, compare_choices);
    size_t kept = 1;
    for (size_t i = 1; i < found->choices.count; i++) {
        if (strcmp(choices[i], choices[kept - 1]) != 0)
            choices[kept++] = choices[i];
    }
    found->choices.count = kept;
}

Completion completion_find(Client *client, Bytes text, size_t cursor, Arena *arena)
{
    Search search = {
        .client = client, .arena = arena, .deadline_ms = clock_monotonic_ms() + PATIENCE_MS};
    read_tokens(&search, text, cursor);
    search.typed = search.found.word;
    if (search.typed.length > 0 && strchr("'`", search.typed.data[0]) != NULL) {
        search.quote = search.typed.data[0];
        search.typed = bytes_after(search.typed, 1);
    }
    const char *model = search.typed.length > 0 ? search.typed.data
                        : search.before > 0     ? search.tokens.items[0].start
                                                : "";
    search.is_lower_case = islower((uint8_t)model[0]);
    if (search.before == 0)
        offer_openings(&search);
    else
        offer_in_statement(&search);
    for (size_t i = 0; i < search.answers.count; i++)
        json_object_put(search.answers.items[i]);
    sort_choices(&search.found);
    return search.found;
}

Bytes completion_common_start(const Completion *completion)
{
    const char *first = completion->choices.items[0];
    const char *last = completion->choices.items[completion->choices.count - 1];
    size_t length = 0;
    while (first[length] != '\0' && first[length] == last[length])
        length++;
    return (Bytes){first, utf8_valid_length((Bytes){first, length})};
}
