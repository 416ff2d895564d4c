#include "planner/declare_time.h"

#include "planner/limits.h"
#include "planner/refusal.h"

Status declare_time_semantics(const Properties *properties, Source *source, Error *err)
{
    const Property *stated = &properties->of[PROPERTY_TIME_SEMANTICS];
    if (!property_is_set(stated) || stated->number == TIME_EVENT)
        return STATUS_OK;
    if (source->timestamp_column >= 0)
        return refuse(err, stated->span, "Leave out one of the two.",
                      "TIMESTAMP names the event time, so TIME_SEMANTICS must be 'event'");
    source->time_semantics = (TimeSemantics)stated->number;
    return STATUS_OK;
}

static Status check_ttl(const Property *ttl, bool is_table, Error *err)
{
    if (!is_table)
        return refuse(err, ttl->span,
                      "To limit how long a stream's topic keeps records, set RETENTION_MS.",
                      "STATE_TTL applies only to tables");
    return limits_check_duration("STATE_TTL", ttl->number, ttl->span, err);
}

Status declare_state_ttl(const Properties *properties, Source *source, Error *err)
{
    const Property *ttl = &properties->of[PROPERTY_STATE_TTL];
    if (!property_is_set(ttl))
        return STATUS_OK;
    if (source->is_global)
        return refuse(err, ttl->span,
                      "It has no share in its readers' stream time. Leave out GLOBAL.",
                      "the rows of a global table cannot expire");
    source->state_ttl_ms = ttl->number;
    return check_ttl(ttl, source->kind == SOURCE_TABLE, err);
}

TimeSemantics declare_query_time_semantics(const AstStatement *statement)
{
    Properties properties;
    Error unused;
    if (properties_read(statement, &properties, &unused) != STATUS_OK)
        return TIME_UNSTATED;
    return (TimeSemantics)properties.of[PROPERTY_TIME_SEMANTICS].number;
}

void declare_override_time(Source *source, TimeSemantics semantics)
{
    if (semantics == TIME_UNSTATED || source->is_global)
        return;
    source->time_semantics = semantics == TIME_EVENT ? TIME_UNSTATED : semantics;
    if (semantics != TIME_EVENT) {
        source->timestamp_column = -1;
        source->timestamp_format = NULL;
    }
}

Status declare_expiring_result(const Relation *relation, const AstStatement *statement,
                               int64_t *ttl_ms, Error *err)
{
    Properties properties;
    TRY(properties_read(statement, &properties, err));
    const Property *ttl = &properties.of[PROPERTY_STATE_TTL];
    *ttl_ms = ttl->number;
    if (!property_is_set(ttl))
        return STATUS_OK;
    TRY(check_ttl(ttl, relation->node->is_table, err));
    const PlanNode *store = relation->node;
    while (!plan_node_has_store(store))
        store = store->inputs[0];
    if (store->kind == PLAN_AGGREGATE && store->windowed)
        return refuse(err, ttl->span, "Windows expire by the RETENTION in the WINDOW clause.",
                      "STATE_TTL does not apply to a windowed aggregate");
    if (store->kind == PLAN_AGGREGATE && store->inputs[0]->is_table)
        return refuse(err, ttl->span,
                      "A group that started over would lose rows that it never counted. Give "
                      "STATE_TTL to the table that it reads.",
                      "STATE_TTL does not apply to an aggregate of a table");
    /* The steps are the builder's own until the plan is finished. */
    if (store->state_ttl_ms == 0 || ttl->number < store->state_ttl_ms)
        ((PlanNode *)store)->state_ttl_ms = ttl->number;
    return STATUS_OK;
}
