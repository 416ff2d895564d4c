/* built_in_registry.h: the registry of a server that was given no URL. It is a draft: it starts
 * from a snapshot's book, and its changes count once a command has carried them.
 *
 * Threading: one thread at a time. */
#pragma once

#include "storage/registry/book.h"

enum {
    /* Far above what other registries give, so that none of their records is read with the wrong
     * schema, and so that these records still read once the server has a URL. */
    BUILT_IN_FIRST_ID = 2000000001
};

typedef struct BuiltInRegistry {
    Registry base;
    SchemaBook *book;
    bool checks_compatibility; /* A new version must be able to read the one before it. */
} BuiltInRegistry;

/* It takes a reference to the book. A zeroed one may be closed too. */
BuiltInRegistry built_in_registry_open(SchemaBook *book, bool checks_compatibility);
void built_in_registry_close(BuiltInRegistry *registry);
