/* published.h: runs a file of {"tests": [...]}, the form in which ksqlDB publishes its query
 * translation tests. */
#pragma once

#include "cli/test/report.h"

/* Fails if the text is not such a file. A fault inside one test fails that test instead. */
Status published_run(const char *path, Bytes text, Tally *tally, Failure *failure);
