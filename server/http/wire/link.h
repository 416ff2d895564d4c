/* link.h: a ring of items that each hold their own link, so that an item can leave in one step
 * without knowing which ring it is in. A zeroed link is in none. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Link {
    struct Link *next;
    struct Link *previous;
} Link;

/* `ring` stands for the ring itself, and is no item. */
static inline void ring_init(Link *ring)
{
    *ring = (Link){ring, ring};
}

static inline bool ring_is_empty(const Link *ring)
{
    return ring->next == ring;
}

static inline bool link_is_in_ring(const Link *link)
{
    return link->next != NULL;
}

static inline void ring_append(Link *ring, Link *link)
{
    *link = (Link){ring, ring->previous};
    ring->previous->next = link;
    ring->previous = link;
}

static inline void link_leave(Link *link)
{
    if (!link_is_in_ring(link))
        return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    *link = (Link){0};
}

/* Removes and returns the first item, whose link must be its first member. NULL if there is none.
 */
static inline void *ring_take(Link *ring)
{
    if (ring_is_empty(ring))
        return NULL;
    Link *first = ring->next;
    ring->next = first->next;
    first->next->previous = ring;
    *first = (Link){0};
    return first;
}
