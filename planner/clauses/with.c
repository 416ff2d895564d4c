/* WITH names queries for the rest of its own query. Each is planned anew wherever it is read. */
#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

struct NamedQuery {
    const AstNamedSelect *written;
    NamedQuery *earlier; /* All that it can read itself. */
    bool was_planned;
};

Status clause_with_begin(PlanBuilder *builder, const AstSelect *select, Error *err)
{
    NameIndex names = {0};
    for (size_t i = 0; i < select->with.count; i++) {
        const AstNamedSelect *written = &select->with.items[i];
        if (!name_index_add_new(builder->arena, &names, written->name.text))
            return refuse(err, written->name.span, "Give each its own name.",
                          "WITH names two queries %s", written->name.text);
        NamedQuery *named = ARENA_NEW(builder->arena, NamedQuery);
        *named = (NamedQuery){.written = written, .earlier = builder->named};
        builder->named = named;
    }
    return STATUS_OK;
}

NamedQuery *clause_with_find(const PlanBuilder *builder, const char *name)
{
    NamedQuery *named = builder->named;
    while (named != NULL && strcmp(named->written->name.text, name) != 0)
        named = named->earlier;
    return named;
}

Status clause_with_read(PlanBuilder *builder, NamedQuery *named, const char *qualifier,
                        Relation *relation, Error *err)
{
    NamedQuery *visible = builder->named;
    builder->named = named->earlier;
    named->was_planned = true;
    TRY(clause_subquery(builder, named->written->select, qualifier, relation, err));
    builder->named = visible;
    return STATUS_OK;
}

Status clause_with_end(PlanBuilder *builder, const AstSelect *select, Error *err)
{
    for (size_t i = 0; i < select->with.count; i++) {
        NamedQuery *named = builder->named;
        builder->named = named->earlier;
        if (named->was_planned)
            continue;
        /* Its mistakes are reported, but it leaves no trace in the plan. */
        PlanBuilder trial = *builder;
        Relation unused;
        TRY(clause_with_read(&trial, named, named->written->name.text, &unused, err));
        builder->relation_count = trial.relation_count;
    }
    return STATUS_OK;
}
