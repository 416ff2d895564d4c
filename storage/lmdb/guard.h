/* guard.h: survives files that are damaged. LMDB trusts what it reads, so a bad page can make it
 * fault or fail an assertion. For storage/ only.
 *
 * Threading: any thread; a guard covers the calling one. */
#pragma once

#include <lmdb.h>

/* Returns what `work` does, or MDB_CORRUPTED if it faulted. It can thus be left at any point, so it
 * must take no lock, write nothing to the environment, and keep what it opens in `context`. */
int lmdb_guard(int (*work)(void *context), void *context);

/* For mdb_env_set_assert. Outside a guard it returns, and LMDB aborts. */
void lmdb_guard_assertion(MDB_env *env, const char *message);
