/* native.h: makes what a plug-in describes into a function that the planner and the operators can
 * use like any other. */
#pragma once

#include "planner/function.h"
#include "runtime/plugins/weir_plugin.h"

/* Checks the description, and borrows it. */
Status native_function_new(const WeirFunction *described, const char *plugin, Arena *arena,
                           const FunctionDef **function, Error *err);

/* A plug-in's text as one line of valid UTF-8. NULL is empty. */
const char *native_text(const char *text, Arena *arena);
