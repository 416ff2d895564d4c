#include "base/suggest.h"
#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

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
    return suggestion_hint(&suggestion, err);
}

Status clause_source(PlanBuilder *builder, const AstRelation *written, Relation *relation,
                     Error *err)
{
    const Source *source;
    Span span = written->name.span;
    TRY(planner_find_source(builder->planner, written->name.text, span, &source, err));
    for (size_t i = 0; i < builder->sources.count; i++) {
        if (strcmp(builder->sources.items[i]->topic, source->topic) == 0)
            return error_at(err, span,
                            "weir does not support reading the topic '%s' twice in one query",
                            source->topic);
    }
    if (builder->purpose == PLAN_PERSISTENT && source->kind == SOURCE_TABLE &&
        source->window_kind != WINDOW_NONE)
        return refuse_unsupported(err, span, "persistent queries on windowed tables");

    const char *alias = written->alias.text;
    Source read = *source;
    read.fails_on_bad_timestamp = builder->planner->fail_on_bad_timestamp;
    *relation = relation_of_source(builder, &read, alias != NULL ? alias : written->name.text);
    if (builder->purpose == PLAN_TABLE_PULL) {
        ScopeColumn *pseudo = relation->scope.columns.items + source->schema.count;
        pseudo[PSEUDO_ROWPARTITION].access = SCOPE_NOT_IN_VIEW;
        pseudo[PSEUDO_ROWOFFSET].access = SCOPE_NOT_IN_VIEW;
    }
    return STATUS_OK;
}
