#include "storage/registry/book.h"

#include <stdatomic.h>

struct SchemaBook {
    atomic_size_t references;
    SchemaBook *before;
    Arena arena;
    RegistrySchema change;
};

SchemaBook *schema_book_extend(SchemaBook *book, const RegistrySchema *changes, size_t count)
{
    book = schema_book_retain(book);
    for (size_t i = 0; i < count; i++) {
        SchemaBook *page = MEMORY_NEW(SchemaBook);
        atomic_init(&page->references, 1);
        page->before = book;
        page->change = registry_schema_copy(&page->arena, &changes[i]);
        book = page;
    }
    return book;
}

SchemaBook *schema_book_retain(SchemaBook *book)
{
    if (book != NULL)
        atomic_fetch_add(&book->references, 1);
    return book;
}

void schema_book_release(SchemaBook *book)
{
    while (book != NULL && atomic_fetch_sub(&book->references, 1) == 1) {
        SchemaBook *before = book->before;
        arena_free(&book->arena);
        free(book);
        book = before;
    }
}

const RegistrySchema *schema_book_find_id(const SchemaBook *book, int32_t id)
{
    for (; book != NULL; book = book->before) {
        if (book->change.id == id && book->change.text != NULL)
            return &book->change;
    }
    return NULL;
}

const RegistrySchema *schema_book_find_version(const SchemaBook *book, const char *subject,
                                               int32_t version)
{
    for (; book != NULL; book = book->before) {
        const RegistrySchema *change = &book->change;
        if (strcmp(change->subject, subject) == 0 &&
            (version == REGISTRY_LATEST || version == change->version))
            return change->text != NULL ? change : NULL;
    }
    return NULL;
}

RegistrySchemas schema_book_changes(const SchemaBook *book, const SchemaBook *older, Arena *arena)
{
    size_t count = 0;
    for (const SchemaBook *page = book; page != older; page = page->before)
        count++;
    RegistrySchemas changes = {ARENA_ARRAY(arena, RegistrySchema, count), count, count};
    for (const SchemaBook *page = book; page != older; page = page->before)
        changes.items[--count] = page->change;
    return changes;
}
