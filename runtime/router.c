#include "runtime/router.h"

#include "planner/topic_set.h"

enum {
    LONGEST_NAME_SHOWN = 300
};

void router_free(Router *router)
{
    for (size_t i = 0; i < router->branches.count; i++)
        outbox_free(&router->branches.items[i]->outbox);
    arena_free(&router->arena);
}

/* What completes "cannot route to ...: ", or NULL if the query may write there. */
static const char *find_objection(const Router *router, const Plan *plan, Bytes topic,
                                  const char *name)
{
    if (strlen(name) != topic.length || !log_topic_name_is_valid(name))
        return "no topic can have that name";
    if (topic_is_internal(name))
        return "it is reserved for internal use";
    if (plan_reads_topic(plan, name))
        return "the query reads it, and so would never stop";
    if (strcmp(name, router->dead_letter_topic) == 0)
        return "it holds the query's dead letters";
    return NULL;
}

/* NULL if it has raised a fault. */
static const Route *find_route(Router *router, Operator *op, Bytes topic, Error *err)
{
    OperatorContext *context = op->context;
    const char *name = arena_copy_bytes(&context->scratch, topic).data;
    const char *objection = find_objection(router, context->plan, topic, name);
    const char *hint = "";
    if (objection == NULL) {
        const Route *route;
        if (routes_find(router->routes, name, router->is_sealing, &route, err) == STATUS_OK)
            return route;
        if (err->kind == ERROR_UNAVAILABLE) {
            fault_await_coordinator(context, op->node, err);
            return NULL;
        }
        objection = "it does not exist, or the server may not use it";
        hint = "Create it with CREATE TOPIC.";
    }
    error_fill(err, ERROR_RECORD, (Span){0}, "cannot route to topic '%.*s': %s", LONGEST_NAME_SHOWN,
               name, objection);
    error_fill_hint(err, "%s", hint);
    fault_raise(context, FAULT_PRODUCTION, op->node, err);
    return NULL;
}

static void add_branch(Router *router, const Route *route)
{
    Branch *branch = ARENA_NEW(&router->arena, Branch);
    branch->route = route;
    outbox_init(&branch->outbox, route->topic, route->partitions, router->task_partition);
    name_index_add(&router->arena, &router->names, route->topic);
    VECTOR_PUSH_IN(&router->arena, &router->branches, branch);
}

Status router_choose(Router *router, Operator *op, Value topic, Outbox **outbox, Error *err)
{
    *outbox = router->own;
    if (!topic.present)
        return STATUS_OK;
    Bytes name = value_bytes(topic);
    int index = name_index_find_bytes(&router->names, name);
    if (index < 0) {
        if (bytes_equal(name, bytes_of(op->node->sink.source->topic)))
            return STATUS_OK;
        const Route *route = find_route(router, op, name, err);
        if (route == NULL)
            return STATUS_ERROR;
        index = (int)router->branches.count;
        add_branch(router, route);
    }
    Branch *branch = router->branches.items[index];
    *outbox = &branch->outbox;
    branch->outbox.limit = atomic_load(&branch->route->limit);
    branch->outbox.undo = op->context->undo;
    if (branch->outbox.undo != NULL)
        undo_note(branch->outbox.undo, &branch->outbox.tally, sizeof branch->outbox.tally);
    return STATUS_OK;
}

Status router_send(Router *router, LogSession *session, Error *err)
{
    for (size_t i = 0; i < router->branches.count; i++)
        TRY(outbox_send(&router->branches.items[i]->outbox, session, err));
    return STATUS_OK;
}
