/* prompt.h: reads statements from a terminal, with line editing and history, and runs them. */
#pragma once

#include "cli/shell/session.h"

/* Returns when the user leaves. A failed statement is shown, and is no failure of the prompt. */
Status prompt_run(Session *session, Error *err);
