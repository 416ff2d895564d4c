/* parser.h: reads one file of a Protobuf schema, in either of the forms that registries hold. The
 * file lives in the arena, borrows nothing, and is not yet linked. Safe on any thread. */
#pragma once

#include "runtime/formats/protobuf/descriptor.h"

/* A .proto text, in proto2 or proto3. Services, extensions, reservations and the options that do
 * not bear on records are passed over. */
Status proto_parse_text(Bytes text, Arena *arena, ProtoFile *file, Error *err);

/* A serialized FileDescriptorProto. */
Status proto_parse_binary(Bytes bytes, Arena *arena, ProtoFile *file, Error *err);
