/* print.h: a file as .proto text, with all that bears on records and nothing else. A linked file
 * prints the same however it was spelled. Safe on any thread. */
#pragma once

#include "runtime/formats/protobuf/descriptor.h"

void proto_print(const ProtoFile *file, Buffer *out);
