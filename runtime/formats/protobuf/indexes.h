/* indexes.h: how a record in Confluent's framing says which of its schema's messages it is. A count
 * is followed by the place of each message on the way down, all as zigzag varints. A count of zero
 * stands for the first message. Safe on any thread. */
#pragma once

#include "runtime/formats/protobuf/descriptor.h"

void proto_put_indexes(Buffer *out, const ProtoMessage *message);

/* Takes them off the payload. Fails with ERROR_RECORD. */
Status proto_take_indexes(const ProtoSchema *schema, Bytes *payload, const ProtoMessage **message,
                          Error *err);
