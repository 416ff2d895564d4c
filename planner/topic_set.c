#include "planner/topic_set.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/check.h"
#include "base/vector.h"

/* Ample for a name of 249 bytes. A pattern that needs more is taken not to match. */
enum {
    MOST_MATCH_STEPS = 100000
};

struct TopicMatcher {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
};

void topic_set_read_names(TopicSet *set, const char *list, Arena *arena)
{
    VECTOR(const char *) names = {0};
    for (bool more = true; more;) {
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        Bytes name = {list, length};
        while (name.length > 0 && name.data[name.length - 1] == ' ')
            name.length--;
        VECTOR_PUSH_IN(arena, &names, arena_copy_bytes(arena, name).data);
        more = list[length] == ',';
        list += length + more;
    }
    set->names = names.items;
    set->name_count = names.count;
}

void topic_set_print_names(Buffer *out, const TopicSet *set)
{
    for (size_t i = 0; i < set->name_count; i++)
        buffer_append_format(out, "%s%s", i > 0 ? "," : "", set->names[i]);
}

const char *topic_set_label(const TopicSet *set, Arena *arena)
{
    Buffer text = {0};
    topic_set_print_names(&text, set);
    if (set->pattern != NULL)
        buffer_append_format(&text, "%s/%s/", set->name_count > 0 ? "," : "", set->pattern);
    const char *label = arena_copy_text(arena, buffer_text(&text));
    buffer_free(&text);
    return label;
}

TopicSet topic_set_copy(Arena *arena, const TopicSet *set)
{
    const char **names = ARENA_ARRAY(arena, const char *, set->name_count);
    for (size_t i = 0; i < set->name_count; i++)
        names[i] = arena_copy_text(arena, set->names[i]);
    return (TopicSet){names, set->name_count, arena_copy_text(arena, set->pattern)};
}

bool topic_set_names(const TopicSet *set, const char *topic)
{
    for (size_t i = 0; i < set->name_count; i++) {
        if (strcmp(set->names[i], topic) == 0)
            return true;
    }
    return false;
}

bool topic_set_has(const TopicSet *set, const char *topic)
{
    if (topic_set_names(set, topic))
        return true;
    if (set->pattern == NULL)
        return false;
    TopicMatcher *matcher;
    Error err;
    CHECK(topic_matcher_new(set->pattern, &matcher, &err) == STATUS_OK);
    bool matches = topic_matcher_matches(matcher, topic);
    topic_matcher_free(matcher);
    return matches;
}

bool topic_is_internal(const char *topic)
{
    static const char *const prefixes[] = {INTERNAL_TOPIC_PREFIX, "_confluent", "__confluent"};
    static const char *const names[] = {
        "__consumer_offsets", "__transaction_state", "__share_group_state", "_schemas",
        "connect-configs",    "connect-offsets",     "connect-status",      "connect-statuses",
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (strncmp(topic, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return topic_set_names(&(TopicSet){.names = names, .name_count = COUNT_OF(names)}, topic);
}

Status topic_matcher_new(const char *pattern, TopicMatcher **matcher, Error *err)
{
    int problem;
    PCRE2_SIZE place;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                     PCRE2_ANCHORED | PCRE2_ENDANCHORED, &problem, &place, NULL);
    if (code == NULL) {
        PCRE2_UCHAR reason[256] = "";
        (void)pcre2_get_error_message(problem, reason, sizeof reason); /* It may only be cut. */
        error_fill(err, ERROR_STATEMENT, (Span){0}, "'%s' is not a regular expression: %s", pattern,
                   (const char *)reason);
        return error_hint(err, "For any characters write '.*', as in 'events_.*'.");
    }
    TopicMatcher *made = MEMORY_NEW(TopicMatcher);
    *made =
        (TopicMatcher){code, pcre2_match_data_create(1, NULL), pcre2_match_context_create(NULL)};
    CHECK(made->match != NULL && made->limits != NULL);
    CHECK(pcre2_set_match_limit(made->limits, MOST_MATCH_STEPS) == 0);
    *matcher = made;
    return STATUS_OK;
}

bool topic_matcher_matches(TopicMatcher *matcher, const char *topic)
{
    return !topic_is_internal(topic) &&
           pcre2_match(matcher->code, (PCRE2_SPTR)topic, PCRE2_ZERO_TERMINATED, 0, 0,
                       matcher->match, matcher->limits) >= 0;
}

void topic_matcher_free(TopicMatcher *matcher)
{
    pcre2_match_context_free(matcher->limits);
    pcre2_match_data_free(matcher->match);
    pcre2_code_free(matcher->code);
    free(matcher);
}
