/* pull_origin.h: what was asked of a table, in a form in which other servers can be asked it too.
 * It borrows everything. */
#pragma once

#include "base/settings.h"
#include "runtime/pull.h"

/* The part of a pull query that another server wants from this one. */
typedef struct PullShare {
    int64_t table_version; /* The offset of the command that declared it. */
    const char *columns;
    PullClaim claim;
    bool expects_more; /* Set by a server that is about to have other partitions than it has. */
} PullShare;

typedef struct PullOrigin {
    const Settings *settings;
    const char *credentials; /* The client's Authorization header, or NULL. */
    const char *sql;         /* NULL for a lookup, which has the next two. */
    const char *table;
    Bytes key;
    PullShare *share; /* NULL unless it was forwarded. */
} PullOrigin;
