/* book.h: what the built-in registry holds: every change made to it, in order. A change is a new
 * version of a subject or, if it has no text, the deletion of its subject. Books share their older
 * pages, and NULL is the empty book.
 *
 * Ownership: reference-counted; what is found in a book lasts as long as it does.
 * Threading: immutable, so any thread may read it. */
#pragma once

#include "storage/registry/registry.h"

typedef struct SchemaBook SchemaBook;

/* A reference to the book that has copies of `changes` after what `book` has. */
SchemaBook *schema_book_extend(SchemaBook *book, const RegistrySchema *changes, size_t count);
SchemaBook *schema_book_retain(SchemaBook *book);
void schema_book_release(SchemaBook *book);

/* These return NULL if there is none, and are otherwise as in RegistryOps. */
const RegistrySchema *schema_book_find_id(const SchemaBook *book, int32_t id);
const RegistrySchema *schema_book_find_version(const SchemaBook *book, const char *subject,
                                               int32_t version);

/* The changes that were made since `older`, which is a book that this one extends, oldest first. */
RegistrySchemas schema_book_changes(const SchemaBook *book, const SchemaBook *older, Arena *arena);
