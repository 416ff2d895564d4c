/* completion.h: finds what may follow in a half-typed statement. It asks the server for names each
 * time, so they are never stale; if the server does not answer soon, there are only keywords. */
#pragma once

#include "base/vector.h"
#include "cli/client/client.h"

typedef struct Completion {
    Bytes word; /* What is typed of the word before the cursor. It is part of the text. */
    VECTOR(const char *)
    choices; /* Sorted. Each replaces the word, and ends as it should: with a
              * space, an opening bracket, a quote or nothing. */
} Completion;

/* `cursor` is an offset into the text. The choices are in the arena, and are safe to show. */
Completion completion_find(Client *client, Bytes text, size_t cursor, Arena *arena);

/* The longest start that all the choices share. There must be at least one. */
Bytes completion_common_start(const Completion *completion);
