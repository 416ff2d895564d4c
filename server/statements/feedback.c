#include "server/statements/feedback.h"

#include "planner/refusal.h"

typedef struct Search {
    const Plan *start;
    const EntryList *queries;
    bool *visited; /* For each query: without a pattern on the way, and with one. */
} Search;

static bool names_topic(const Plan *plan, const char *topic)
{
    for (size_t i = 0; i < plan->source_count; i++) {
        if (source_names_topic(plan->sources[i], topic))
            return true;
    }
    return false;
}

/* The first topic of a loop that only a pattern matches, or NULL if there is no such loop.
 * `matched` is that topic on the way to `topic`, if there has been one. */
static const char *find_loop(const Search *search, const char *topic, const char *matched)
{
    if (plan_reads_topic(search->start, topic) &&
        (matched != NULL || !names_topic(search->start, topic)))
        return matched != NULL ? matched : topic;
    for (size_t i = 0; i < search->queries->count; i++) {
        const Plan *reader = search->queries->items[i]->plan;
        if (reader->sink == NULL || !plan_reads_topic(reader, topic))
            continue;
        const char *next = matched == NULL && !names_topic(reader, topic) ? topic : matched;
        bool *visited = &search->visited[2 * i + (next != NULL)];
        if (*visited)
            continue;
        *visited = true;
        const char *found = find_loop(search, reader->sink->topic, next);
        if (found != NULL)
            return found;
    }
    return NULL;
}

Status feedback_check(Execution *execution, const Plan *plan, Error *err)
{
    const EntryList *queries = &execution->snapshot->queries;
    Search search = {plan, queries, ARENA_ARRAY(&execution->arena, bool, 2 * queries->count)};
    const char *matched = find_loop(&search, plan->sink->topic, NULL);
    if (matched == NULL)
        return STATUS_OK;
    return refuse(err, execution->statement->name.span,
                  "Write to topics that no pattern matches, or narrow the pattern.",
                  "the query's rows would come back to it without end, because a "
                  "KAFKA_TOPIC_PATTERN matches the sink topic '%s'",
                  matched);
}
