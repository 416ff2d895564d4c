/* listener.h: a push query with no thread, consumer or decoder of its own. It passes the rows of a
 * broadcast through its operators, on the workers. One that falls out of the broadcast's ring goes
 * on from there as a Query, so a slow client loses nothing.
 *
 * Threading: every call is safe on any thread until listener_free. */
#pragma once

#include "runtime/broadcast/broadcast.h"

typedef struct Listener Listener;

/* Whether the query has no state, starts at the end of one topic, and has the usual policies. */
bool listener_can_run(const QueryOptions *options);

/* As query_start, but the options' id must outlive the listener too. */
Status listener_start(Runtime *runtime, Broadcasts *broadcasts, const QueryOptions *options,
                      Listener **started, Error *err);

void listener_resume_output(Listener *listener);

/* It may wait for a query to stop. */
void listener_free(Listener *listener);
