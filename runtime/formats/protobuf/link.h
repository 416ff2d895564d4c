/* link.h: makes a schema of a file and all that it imports: parses them, resolves the names of
 * types, and refuses what would make a record ambiguous. Safe on any thread. */
#pragma once

#include "runtime/formats/protobuf/descriptor.h"
#include "runtime/formats/schema_language.h"

/* Each text is a .proto file, or a FileDescriptorProto in base64 as some clients register it. The
 * schema lives in the arena and borrows nothing. */
Status proto_schema_load(const SchemaText *text, Arena *arena, const ProtoSchema **schema,
                         Error *err);
