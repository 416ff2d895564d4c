/* table_pull.h: feeds a Result from a table's stores, on whichever servers they are. */
#pragma once

#include "server/engine_parts.h"
#include "server/pull_origin.h"

/* The result has its plan. If the origin was forwarded, it gets only this server's share. */
Status table_pull_open(Engine *engine, const Snapshot *snapshot, const PullOrigin *origin,
                       Result *result, Error *err);
