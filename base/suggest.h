/* suggest.h: finds the name that a misspelt one was meant to be. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Start with {.typed = name}, offer each known name, and read `best`. Names are borrowed. */
typedef struct Suggestion {
    const char *typed;
    const char *best; /* NULL if nothing was close. */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);

/* Sets the hint to "Did you mean X?" if a name was close. Always returns STATUS_ERROR. */
static inline Status suggestion_hint(const Suggestion *suggestion, Error *err)
{
    if (suggestion->best != NULL)
        return error_hint(err, "Did you mean %s?", suggestion->best);
    return STATUS_ERROR;
}
