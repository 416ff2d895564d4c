/* census.h: notices partitions that were added to a running query's topics, on either log. A topic
 * that cannot be counted just now is taken to be as it was.
 *
 * Threading: the coordinator's. Each call asks the log, but never waits long for it. */
#pragma once

#include "runtime/routes.h"
#include "runtime/topology.h"

/* Whether a topic that the query reads, writes or routes to has more partitions than when it was
 * counted, or one of the last kind is gone. An answer that the log gave up to `max_age_ms` ago will
 * do. */
bool census_finds_change(const Topology *topology, Routes *routes, Runtime *runtime,
                         int64_t max_age_ms);

/* Fails if a stage keeps state by the partitions of a topic that has gained some. Called before
 * each commit, it keeps a key that has moved from being counted in two places. */
Status census_check_state(const Topology *topology, Runtime *runtime, Error *err);
