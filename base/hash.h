/* hash.h: hashes the keys of tables in memory. The result differs from process to process, so that
 * keys cannot be chosen to collide. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/bytes.h"

/* Drawn before main starts. */
extern uint64_t hash_seed;

/* For a key of several parts. `earlier` is the hash of those before. */
static inline uint64_t hash_bytes(Bytes bytes, uint64_t earlier)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.length, hash_seed ^ earlier);
}

static inline uint64_t hash_key(Bytes key)
{
    return hash_bytes(key, 0);
}
