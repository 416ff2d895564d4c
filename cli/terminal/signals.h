/* signals.h: turns the signals that would kill the shell into flags, so that it can end a query
 * and go on, or clean up before it exits. Blocking calls on the main thread fail with EINTR. */
#pragma once

#include <stdbool.h>

void signals_catch(void);

/* Whether any such signal has come since signals_resume. */
bool signals_interrupted(void);
/* Whether one asked the whole shell to end, as Ctrl-C does not. */
bool signals_terminated(void);
/* Forgets a Ctrl-C. */
void signals_resume(void);

/* Threads that start while signals are held never take one from the main thread. */
void signals_hold(bool held);
