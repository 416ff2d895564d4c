/* metrics.h: the server's figures in Prometheus's text format. Queries count for themselves and
 * post their counts as they commit, so all the work here is done when a scrape asks for it.
 *
 * Threading: any thread. */
#pragma once

#include "server/engine.h"
#include "server/monitoring/probe.h"

/* What an engine's `lag_probe` is. */
Probe *metrics_lag_probe(Engine *engine);

/* Returns within four seconds. What only Kafka can tell is left out while that is away. */
void metrics_print(Engine *engine, Buffer *out);
