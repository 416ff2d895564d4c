/* expectations.h: compares what a scenario did with what a document expects. A missing member
 * expects nothing. */
#pragma once

#include "cli/test/document.h"
#include "cli/test/sandbox.h"

typedef enum Verdict {
    VERDICT_MET,
    VERDICT_UNMET,
    VERDICT_MALFORMED, /* The document is at fault. */
} Verdict;

/* Each topic that "outputs" names must have had just those records, in that order. An empty list
 * expects no record on any topic. */
Verdict expect_outputs(Sandbox *sandbox, const Document *document, Failure *failure);

/* Each of "sources" must exist, with its "type", "topic" and "schema" where they are given. */
Verdict expect_sources(Sandbox *sandbox, const Document *document, Failure *failure);
