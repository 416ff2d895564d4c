#include "base/suggest.h"
#include "planner/clauses/clauses.h"
#include "planner/declare_time.h"
#include "planner/refusal.h"

/* Plans are walked by recursion, and named queries that read each other twice grow without end. */
enum {
    MOST_RELATIONS = 200
};

Status planner_find_source(const Planner *planner, const char *name, Span span,
                           const Source **source, Error *err)
{
    for (size_t i = 0; i < planner->source_count; i++) {
        if (strcmp(planner->sources[i]->name, name) == 0) {
            *source = planner->sources[i];
            return STATUS_OK;
        }
    }
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < planner->source_count; i++)
        suggestion_offer(&suggestion, planner->sources[i]->name);
    error_fill(err, ERROR_STATEMENT, span, "the stream or table %s does not exist", name);
    suggestion_hint(&suggestion, err);
    return STATUS_ERROR; /* The analyser does not look into calls this deep. */
}

static const char *find_named_topic(const Source *namer, const Source *reader)
{
    TopicSet named = source_topics(namer);
    for (size_t i = 0; i < named.name_count; i++) {
        if (source_reads_topic(reader, named.names[i]))
            return named.names[i];
    }
    return NULL;
}

/* NULL if there is none, as far as names can tell. */
static const char *find_common_topic(const Source *a, const Source *b)
{
    if (strcmp(a->topic, b->topic) == 0)
        return a->topic;
    const char *topic = find_named_topic(a, b);
    return topic != NULL ? topic : find_named_topic(b, a);
}

static bool reads_whole_topic(const Source *source)
{
    return !source_has_topic_set(source) && source->start_offset == NULL &&
           source->end_offset == NULL;
}

/* A query has one place in a topic, so the sources on it must want the same records. */
static Status check_read_together(const Source *a, const Source *b, Span span, Error *err)
{
    const char *topic = find_common_topic(a, b);
    if (topic == NULL || strcmp(a->name, b->name) == 0)
        return STATUS_OK;
    if (a->kind != b->kind)
        return refuse(err, span,
                      "They start at different offsets. Read the table twice, and make a stream "
                      "of it with CHANGES.",
                      "the %s %s and the %s %s are both on the topic '%s'",
                      source_kind_name(a->kind), a->name, source_kind_name(b->kind), b->name,
                      topic);
    if (!reads_whole_topic(a) || !reads_whole_topic(b))
        return refuse(
            err, span,
            "Only sources of one topic, with no START_OFFSET or END_OFFSET, can share it.",
            "%s and %s are both on the topic '%s'", a->name, b->name, topic);
    return STATUS_OK;
}

static Status read_source(PlanBuilder *builder, const AstRelation *written, const char *qualifier,
                          Relation *relation, Error *err)
{
    const Source *source;
    Span span = written->name.span;
    TRY(planner_find_source(builder->planner, written->name.text, span, &source, err));
    for (size_t i = 0; i < builder->sources.count; i++)
        TRY(check_read_together(builder->sources.items[i], source, span, err));
    if (plan_purpose_is_pull(builder->purpose))
        builder->purpose = source->kind == SOURCE_TABLE ? PLAN_TABLE_PULL : PLAN_STREAM_PULL;
    Source read = *source;
    read.fails_on_bad_timestamp = builder->planner->fail_on_bad_timestamp;
    declare_override_time(&read, builder->time_semantics);
    read.shows_topic = !source->is_global && schema_find(source->schema, TOPIC_COLUMN_NAME) < 0;
    *relation = relation_of_source(builder, &read, qualifier);
    /* A key's rows may be in several topics, and only one store can say which is the latest. */
    if (source->kind == SOURCE_TABLE && source_has_topic_set(source))
        relation_settle(relation);
    if (builder->purpose == PLAN_TABLE_PULL) {
        ScopeColumn *pseudo = relation->scope.columns.items + source->schema.count;
        pseudo[PSEUDO_ROWPARTITION].access = SCOPE_NOT_IN_VIEW;
        pseudo[PSEUDO_ROWOFFSET].access = SCOPE_NOT_IN_VIEW;
        if (read.shows_topic)
            relation->scope.columns.items[relation->scope.columns.count - 1].access =
                SCOPE_NOT_IN_VIEW;
    }
    return STATUS_OK;
}

static const char *qualifier_of(const AstRelation *written)
{
    if (written->alias.text != NULL)
        return written->alias.text;
    if (written->kind == AST_RELATION_CALL)
        return qualifier_of(written->input);
    return written->kind == AST_RELATION_NAME ? written->name.text : "SUBQUERY";
}

static Status plan_relation(PlanBuilder *builder, const AstRelation *written, const char *qualifier,
                            Relation *relation, Error *err);

static Status plan_call(PlanBuilder *builder, const AstRelation *call, const char *qualifier,
                        Relation *relation, Error *err)
{
    TRY(plan_relation(builder, call->input, qualifier, relation, err));
    if (strcmp(call->name.text, "CHANGES") == 0)
        return clause_changes(relation, call, err);
    return clause_processor(relation, call, err);
}

static Status plan_relation(PlanBuilder *builder, const AstRelation *written, const char *qualifier,
                            Relation *relation, Error *err)
{
    if (++builder->relation_count > MOST_RELATIONS)
        return refuse(
            err, written->span,
            "A named query counts anew wherever it is read. Make a stream or table of it.",
            "a query is limited to %d sources and subqueries", MOST_RELATIONS);
    if (written->kind == AST_RELATION_SUBQUERY)
        return clause_subquery(builder, written->select, qualifier, relation, err);
    if (written->kind == AST_RELATION_CALL)
        return plan_call(builder, written, qualifier, relation, err);
    NamedQuery *named = clause_with_find(builder, written->name.text);
    return named != NULL ? clause_with_read(builder, named, qualifier, relation, err)
                         : read_source(builder, written, qualifier, relation, err);
}

Status clause_source(PlanBuilder *builder, const AstRelation *written, Relation *relation,
                     Error *err)
{
    return plan_relation(builder, written, qualifier_of(written), relation, err);
}
