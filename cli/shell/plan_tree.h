/* plan_tree.h: draws the plans that EXPLAIN answers with. */
#pragma once

#include "cli/terminal/output.h"

/* `outline` has a step on each line, indented by two more spaces than the step that it feeds. */
void plan_tree_show(Output *output, const char *outline);
