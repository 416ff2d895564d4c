/* routes.h: the REST API, as one handler over an Engine. */
#pragma once

#include "server/access/gate.h"
#include "server/engine.h"
#include "server/http/http.h"

typedef struct Api {
    Engine *engine;
    Gate *gate;
} Api;

/* It borrows the Api. */
HttpHandler routes_handler(Api *api);

/* What the function behind a route is given. */
typedef struct Call {
    Engine *engine;
    const HttpRequest *request;
    HttpResponse *response;
    const char *name; /* The part of the path that the route's "*" stands for. */
    const char *rest; /* What follows the slash after `name`, if there is one. */
    Admission admission;
} Call;

/* status_routes.c */
void route_root(const Call *call);
void route_info(const Call *call);
void route_health(const Call *call);
void route_live(const Call *call);
void route_ready(const Call *call);
void route_metadata(const Call *call);
void route_metadata_id(const Call *call);
void route_metrics(const Call *call);

/* Says why the engine is not ready, with the code for a server that is starting or stopping. */
void reply_not_serving(const Call *call, const Error *why);

/* admin_routes.c */
void route_command_statuses(const Call *call);
void route_command_status(const Call *call);
void route_is_valid_property(const Call *call);
void route_terminate(const Call *call);

/* cluster_routes.c */
void route_cluster_status(const Call *call);
void route_peer_pull(const Call *call);
void route_peer_flush(const Call *call);

/* statement_routes.c */
void route_ksql(const Call *call);

/* query_routes.c */
void route_query(const Call *call);
void route_query_stream(const Call *call);
void route_close_query(const Call *call);

/* websocket_routes.c */
void route_websocket_query(const Call *call);

/* insert_routes.c */
void route_inserts_stream(const Call *call);

/* topic_routes.c */
void route_append_records(const Call *call);
void route_read_records(const Call *call);

/* table_routes.c */
void route_table_key(const Call *call);
