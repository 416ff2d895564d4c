/* bytes.h: a borrowed run of bytes. NULL data means "absent", as in a null Kafka key, which is
 * not the same as empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct Bytes {
    const char *data;
    size_t length;
} Bytes;

#define BYTES_ABSENT ((Bytes){NULL, 0})

static inline Bytes bytes_of(const char *text)
{
    return (Bytes){text, strlen(text)};
}

static inline Bytes bytes_after(Bytes bytes, size_t skipped)
{
    return (Bytes){bytes.data + skipped, bytes.length - skipped};
}

static inline bool bytes_equal(Bytes a, Bytes b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

/* Whether the first `size` bytes of two runs differ, or the last. */
#define BYTES_ENDS_DIFFER(a, b, size)         \
    (memcmp((a).data, (b).data, size) != 0 || \
     memcmp((a).data + (a).length - (size), (b).data + (a).length - (size), size) != 0)

/* bytes_equal for the keys of a hash table, most of which are too short to be worth a call. */
static inline bool bytes_equal_as_keys(Bytes a, Bytes b)
{
    if (a.length != b.length || a.length < 2 || a.length > 32)
        return bytes_equal(a, b);
    if (a.length >= 16)
        return !BYTES_ENDS_DIFFER(a, b, 16);
    if (a.length >= 8)
        return !BYTES_ENDS_DIFFER(a, b, 8);
    return a.length >= 4 ? !BYTES_ENDS_DIFFER(a, b, 4) : !BYTES_ENDS_DIFFER(a, b, 2);
}

/* Unsigned, byte by byte; a prefix sorts first. */
static inline int bytes_compare(Bytes a, Bytes b)
{
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;
    return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}
