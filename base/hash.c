#include "base/hash.h"

#include <sys/random.h>

#include "base/check.h"

uint64_t hash_seed;

__attribute__((constructor)) static void draw_seed(void)
{
    CHECK(getentropy(&hash_seed, sizeof hash_seed) == 0);
}
