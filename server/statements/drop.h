/* drop.h: what the statements that end queries share. */
#pragma once

#include "server/statements/execution.h"

/* Submits a command that ends the queries of `entries`, and answers once they have stopped and
 * their internal topics are deleted. */
Status drop_submit_and_clean_up(Execution *execution, Command *command, Entry *const *entries,
                                size_t count, const CommandStatus *answer, Error *err);
