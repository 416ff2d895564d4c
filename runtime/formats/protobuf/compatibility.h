/* compatibility.h: whether one schema can read what another wrote, by the rules of Confluent's
 * registry. Messages are paired by name and fields by number. Safe on any thread. */
#pragma once

#include "runtime/formats/protobuf/descriptor.h"

Status proto_check_backward(const ProtoSchema *newer, const ProtoSchema *older, Error *err);
