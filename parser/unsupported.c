#include "parser/unsupported.h"

typedef struct Construct {
    const char *pattern; /* Tokens with spaces between them; "_" is any, and "!ON" any but ON. */
    const char *name;    /* NULL if the pattern serves. */
    const char *hint;    /* May be NULL. */
} Construct;

#define USE_CONNECT "Manage them through Kafka Connect's own REST API."

static const Construct statements[] = {
    {"ALTER SYSTEM", NULL, "Change the server's settings, and restart it."},
    {"CREATE _ CONNECTOR", "connectors", USE_CONNECT},
    {"DESCRIBE CONNECTOR _", "connectors", USE_CONNECT},
    {"DROP CONNECTOR", "connectors", USE_CONNECT},
    {"RUN SCRIPT", NULL, "Run a script with weir shell -f FILE."},
    {"UPDATE", NULL, "INSERT a row with the same key to replace a table's row."},
    {"_ CONNECTOR PLUGINS", "connectors", USE_CONNECT},
    {"_ CONNECTORS", "connectors", USE_CONNECT},
    {"_ SINK CONNECTORS", "connectors", USE_CONNECT},
    {"_ SOURCE CONNECTORS", "connectors", USE_CONNECT},
};

static const Construct phrases[] = {
    {"( SELECT", "subqueries outside FROM and WITH",
     "Join the subquery instead. As an argument in FROM it needs parentheses of its own: "
     "CHANGES((SELECT ...))."},
    {"AT TIME ZONE", NULL, NULL},
    {"OVER (", "OVER", "Use a WINDOW clause with GROUP BY."},
    {"SELECT DISTINCT !ON", "SELECT DISTINCT",
     "Write SELECT DISTINCT ON (...) ... FROM ... WITHIN, or use GROUP BY."},
    {"UNION SELECT", "UNION without ALL",
     "UNION ALL merges streams, and DISTINCT ON drops repeats."},
};

enum {
    /* How far into a phrase the grammar may get, by taking its words for names. */
    LONGEST_LEAD = 2
};

static bool word_matches(Bytes word, Token token)
{
    if (word.data[0] == '!')
        return !token_is_spelt(token, bytes_after(word, 1));
    return word.data[0] == '_' || token_is_spelt(token, word);
}

static bool matches(const char *pattern, const TokenList *tokens, size_t index)
{
    for (; *pattern != '\0'; index++) {
        Bytes word = {pattern, strcspn(pattern, " ")};
        if (index == tokens->count)
            return false;
        if (!word_matches(word, tokens->items[index]))
            return false;
        pattern += word.length + (pattern[word.length] == ' ');
    }
    return true;
}

static Status check_at(const Construct *constructs, size_t count, const TokenList *tokens,
                       size_t index, Error *err)
{
    for (const Construct *construct = constructs; construct < constructs + count; construct++) {
        if (!matches(construct->pattern, tokens, index))
            continue;
        error_fill(err, ERROR_STATEMENT, tokens->items[index].span, "weir does not support %s",
                   construct->name != NULL ? construct->name : construct->pattern);
        return error_hint(err, "%s", construct->hint != NULL ? construct->hint : "");
    }
    return STATUS_OK;
}

Status unsupported_check(const TokenList *tokens, size_t refused, Error *err)
{
    size_t start = tokens->items[0].kind == TOKEN_EXPLAIN ? 1 : 0;
    TRY(check_at(statements, COUNT_OF(statements), tokens, start, err));
    for (size_t lead = 0; lead <= LONGEST_LEAD && lead <= refused; lead++)
        TRY(check_at(phrases, COUNT_OF(phrases), tokens, refused - lead, err));
    return STATUS_OK;
}
