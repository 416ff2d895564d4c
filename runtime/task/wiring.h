/* wiring.h: makes the operators of a task's stage, and connects them to its inputs, stores and
 * output. */
#pragma once

#include "runtime/task/task.h"

void task_wire_operators(Task *task);

/* Connects the inputs that were added since. */
void task_wire_inputs(Task *task);
