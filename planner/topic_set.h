/* topic_set.h: the topics of a source that reads a list of them, or those that match a pattern.
 *
 * Ownership: a set lives in an arena. Threading: it is immutable; a matcher has one thread. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

#define INTERNAL_TOPIC_PREFIX "_weir-"

typedef struct TopicSet {
    const char *const *names;
    size_t name_count;
    const char *pattern; /* A regular expression for a whole name, or NULL. */
} TopicSet;

/* Splits "a, b" at its commas. The names are not checked. */
void topic_set_read_names(TopicSet *set, const char *list, Arena *arena);

/* "a,b", as KAFKA_TOPIC has it. */
void topic_set_print_names(Buffer *out, const TopicSet *set);

/* The names, and then the pattern between slashes. It is for people: no topic has that name. */
const char *topic_set_label(const TopicSet *set, Arena *arena);

TopicSet topic_set_copy(Arena *arena, const TopicSet *set);

bool topic_set_names(const TopicSet *set, const char *topic);

/* Whether it names the topic, or its pattern matches. */
bool topic_set_has(const TopicSet *set, const char *topic);

/* Whether weir, ksqlDB or Kafka keeps the topic for its own use. It may be read by name, but no
 * pattern matches it, no statement writes, creates or deletes it, and only SHOW ALL TOPICS lists
 * it. */
bool topic_is_internal(const char *topic);

typedef struct TopicMatcher TopicMatcher;

/* Fails with ERROR_STATEMENT if the pattern is not a regular expression. */
Status topic_matcher_new(const char *pattern, TopicMatcher **matcher, Error *err);
bool topic_matcher_matches(TopicMatcher *matcher, const char *topic);
void topic_matcher_free(TopicMatcher *matcher);
