/* reaper.h: a thread for clean-up that may block, so that whoever lets go of a query need not wait
 * for it to stop. Threading: reaper_defer is safe on any thread. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

typedef struct Reaper Reaper;

/* If `single_threaded`, there is no thread, and each job runs as it is deferred. */
Status reaper_start(bool single_threaded, Reaper **reaper, Error *err);

/* Runs the jobs that are left first. */
void reaper_stop(Reaper *reaper);

/* Jobs run one at a time, in order. */
void reaper_defer(Reaper *reaper, void (*run)(void *context), void *context);
