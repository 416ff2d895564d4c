/* well_known.h: the files that a schema may import without a reference, since every registry has
 * them, and which of their messages stand for one SQL value. Safe on any thread. */
#pragma once

#include "runtime/formats/protobuf/descriptor.h"

/* A .proto text, which declares nothing for a file of options, or NULL. */
const char *proto_well_known_file(const char *path);

/* By the message's full name, if it has the fields that go with the name. */
ProtoMeaning proto_meaning_of(const ProtoMessage *message);
