/* courier.h: the coordinator's side of a query's letter desk.
 *
 * Threading: the coordinator. */
#pragma once

#include "runtime/coordinator/assignment.h"

/* The assignment's tasks have just been opened. */
void courier_announce(LetterDesk *desk, const Assignment *assignment, const Topology *topology);

/* Between commits, while the tasks are running: hands out a waiting delivery, or reports one as
 * committed. */
void courier_step(LetterDesk *desk, Assignment *assignment, const TaskEnvironment *environment);

/* The tasks have been halted. */
void courier_interrupt(LetterDesk *desk);
