/* topic_schemas.h: the schemas that a test's "topics" register before its statements run. */
#pragma once

#include "cli/test/document.h"
#include "cli/test/sandbox.h"

/* Once the given ids are placed, a schema without one gets the lowest that is free, and those that
 * are only referred to come last. */
Status topic_schemas_register(Sandbox *sandbox, const Document *document, Failure *failure);
