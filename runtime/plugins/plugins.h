/* plugins.h: the native plug-ins of this process. Like the libraries themselves, they belong to the
 * whole process, and last as long as it does.
 *
 * Threading: load before any engine opens. After that nothing changes, so any thread may read. */
#pragma once

#include "planner/declared.h"

typedef struct Plugin {
    const char *name;
    const char *release; /* May be empty. */
    const char *file_name;
} Plugin;

/* Loads every file in the directory whose name ends in ".so". NULL loads nothing. A failure is
 * ERROR_REQUEST, and the process should end. */
Status plugins_load(const char *directory, Error *err);

FunctionList plugins_functions(void);

/* `name` may be in any case. NULL if no plug-in has the function. */
const FunctionDef *plugins_find_function(const char *name);

/* For a function of plugins_functions. */
const Plugin *plugins_supplier(const FunctionDef *function);
