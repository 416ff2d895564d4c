/* parts.h: the sources of a pull query's rows: this server's stores, and the replies of others.
 *
 * Threading: one thread at a time. Reading another server's reply blocks. */
#pragma once

#include "server/cluster/peer_call.h"
#include "server/pull_origin.h"
#include "server/result_parts.h"

/* It has a pull or a call, until it has been read to its end. */
typedef struct Part {
    Pull *pull;
    PeerCall *call;
    const char *url; /* Of the call's server. */
} Part;

typedef VECTOR(Part) PartList;

/* Reads the call's first frame, and clears the partitions that it has taken. */
Status part_read_claim(Part *part, PullShare *share, Error *err);

/* Hands the next chunk, which may be empty, to the result, and closes the part after its last. */
Status part_next(Part *part, Result *result, const RowReceiver *receiver, Error *err);

static inline bool part_is_open(const Part *part)
{
    return part->pull != NULL || part->call != NULL;
}

void part_close(Part *part);
