/* script.h: runs the tests of a SQL script, each on an engine of its own. */
#pragma once

#include "cli/test/report.h"

void script_run(const char *path, Bytes text, Tally *tally);
