/* editor.h: reads an entry from the keyboard with libedit. All the lines of a statement are in one
 * buffer, so that any of them can be changed until Enter finds the statement complete.
 *
 * Threading: the main thread. */
#pragma once

#include "cli/shell/session.h"

typedef struct Editor Editor;

/* It borrows the session, which must have a history. LC_CTYPE must be a UTF-8 locale. */
Status editor_open(Session *session, Editor **editor, Error *err);
void editor_close(Editor *editor);

/* Replaces *entry with a complete one, or with nothing after Ctrl-C or another signal. False when
 * the input has ended. */
bool editor_read(Editor *editor, Buffer *entry);

#define EDITOR_PROMPT "weir> "
