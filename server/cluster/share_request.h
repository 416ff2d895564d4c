/* share_request.h: the body of a request for a server's share of a pull query.
 *
 * It is that of POST /query-stream, so the other server plans the query for itself, with these
 * members more: the table's version and the columns that the sender expects, so that two different
 * plans are never mixed; the partitions, as a "0" or "1" for each; and the lag that standbys may
 * have, if it is they that are asked for. A lookup has a table and a key in place of the SQL. */
#pragma once

#include <json-c/json.h>

#include "server/pull_origin.h"

#define SHARE_PATH "/cluster/v1/pull"

/* The server's settings tell which of the origin's are overrides. */
json_object *share_request_write(const PullOrigin *origin, const PullShare *share,
                                 const Settings *server, int64_t sequence_number);

/* Fills in what the SQL request leaves out. It borrows from the document and the arena. */
Status share_request_read(json_object *document, Arena *arena, PullOrigin *origin, PullShare *share,
                          Error *err);

/* The "columns" of a share. */
const char *share_describe_columns(Schema schema, Arena *arena);

void share_print_partitions(Buffer *out, const PullClaim *claim);

/* Clears the flags that the text has cleared. False if it is for another count of partitions. */
bool share_follow_partitions(Bytes text, const PullClaim *claim);
