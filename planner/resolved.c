#include "planner/resolved.h"

struct ResolvedBranch {
    const AstSelect *written;
    AstSelectItemList items;
    PlanWindow window;
};

void resolved_note(PlanBuilder *builder, const AstSelect *written, const Draft *draft)
{
    ResolvedBranch *branch = ARENA_NEW(builder->arena, ResolvedBranch);
    *branch = (ResolvedBranch){written, draft->items, draft->window};
    VECTOR_PUSH_IN(builder->arena, &builder->resolved, branch);
}

static const ResolvedBranch *find_note(const PlanBuilder *builder, const AstSelect *written)
{
    for (size_t i = 0; i < builder->resolved.count; i++) {
        if (builder->resolved.items[i]->written == written)
            return builder->resolved.items[i];
    }
    return NULL;
}

static void resolve_relation(const PlanBuilder *builder, AstRelation *relation)
{
    if (relation->kind == AST_RELATION_SUBQUERY)
        relation->select = resolved_query(builder, relation->select);
    if (relation->kind != AST_RELATION_CALL)
        return;
    AstRelation *input = ARENA_NEW(builder->arena, AstRelation);
    *input = *relation->input;
    resolve_relation(builder, input);
    relation->input = input;
}

AstSelect *resolved_query(const PlanBuilder *builder, const AstSelect *written)
{
    Arena *arena = builder->arena;
    const ResolvedBranch *note = find_note(builder, written);
    if (note == NULL)
        return NULL;
    AstSelect *select = ARENA_NEW(arena, AstSelect);
    *select = *written;
    select->items = note->items;
    if (note->window.kind != WINDOW_NONE) {
        select->window.grace = (AstDuration){.present = true, .ms = note->window.grace_ms};
        select->window.retention = (AstDuration){.present = true, .ms = note->window.retention_ms};
    }
    resolve_relation(builder, &select->from);
    select->joins = (AstJoinList){0};
    for (size_t i = 0; i < written->joins.count; i++) {
        AstJoin join = written->joins.items[i];
        resolve_relation(builder, &join.right);
        VECTOR_PUSH_IN(arena, &select->joins, join);
    }
    select->with = (AstNamedSelectList){0};
    for (size_t i = 0; i < written->with.count; i++) {
        AstNamedSelect named = written->with.items[i];
        named.select = resolved_query(builder, named.select);
        if (named.select != NULL)
            VECTOR_PUSH_IN(arena, &select->with, named);
    }
    select->union_all = (AstSelectList){0};
    for (size_t i = 0; i < written->union_all.count; i++) {
        const AstSelect *branch = resolved_query(builder, written->union_all.items[i]);
        VECTOR_PUSH_IN(arena, &select->union_all, branch);
    }
    return select;
}
