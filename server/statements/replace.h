/* replace.h: what CREATE OR REPLACE and ALTER add to a CREATE, when `holder` has the name. */
#pragma once

#include "planner/upgrade.h"
#include "server/statements/execution.h"

/* For a source that is declared on a topic, and for one that a query writes. */
Status replace_check_declaration(Execution *execution, const Entry *holder, const Source *next,
                                 Error *err);
Status replace_check_sink(Execution *execution, const Entry *holder, const Source *next,
                          Error *err);

/* Plans the statement to take over the holder's running query, and makes its command. */
Status replace_plan_query(Execution *execution, const Entry *holder, Command *command,
                          const Plan **plan, Upgrade *upgrade, Error *err);

/* Returns once every unread row in the query's repartition topics has the columns that the upgrade
 * reads. If the old query does not send them yet, it is first replaced by one that does and is
 * otherwise the same, which leaves the execution outdated. A crash at any point is harmless. */
Status replace_await_columns(Execution *execution, const Entry *holder, const Upgrade *upgrade,
                             Error *err);
