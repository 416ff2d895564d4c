/* history.h: what has been typed at the prompt, now and in earlier shells. */
#pragma once

#include <histedit.h>

#include "cli/terminal/output.h"

typedef struct ShellHistory ShellHistory;

/* Loads $WEIR_HISTORY, or else ~/.weir_history. It borrows the output, for warnings. */
ShellHistory *shell_history_open(Output *output);
void shell_history_close(ShellHistory *kept);

/* For the editor to walk through. */
History *shell_history_entries(const ShellHistory *kept);

/* The entry goes into the file at once, unless it is private. */
void shell_history_add(ShellHistory *kept, Bytes entry);

/* Oldest first, with numbers, and without the private ones. */
void shell_history_show(const ShellHistory *kept);

/* Whether the entry must not reach a file: it starts with a space, or seems to hold a secret. */
bool shell_history_is_private(Bytes entry);
