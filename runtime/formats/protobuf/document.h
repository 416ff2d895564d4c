/* document.h: a message as the JSON document that schema_language.h describes, and back. It goes by
 * way of SQL values, so a document shows what a query would see. Safe on any thread. */
#pragma once

#include "runtime/formats/protobuf/descriptor.h"

struct json_object;

/* A oneof's field may stand by itself, or in an object named as infer.h does it. */
Status proto_read_document(const ProtoSchema *schema, const ProtoMessage *message,
                           struct json_object *document, Arena *scratch, Buffer *out, Error *err);

Status proto_print_document(const ProtoSchema *schema, const ProtoMessage *message, Bytes bytes,
                            Arena *scratch, Buffer *out, Error *err);
