/* print_reply.h: the reply to PRINT, which is plain text whatever its label. */
#pragma once

#include "server/http/framing.h"
#include "server/http/sql_request.h"

/* `is_v1` tells /query from /query-stream. `accepted` is what the Accept header chose. */
void reply_with_print(const Call *call, const SqlRequest *request, bool is_v1,
                      FramingKind accepted);
