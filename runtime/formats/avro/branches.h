/* branches.h: tells whether a STRUCT that is read stands for a union, with a field named after
 * each branch, or for a record. A name alone does not settle it, since an Order record may well
 * have a field "customer" while Customer is the other branch. */
#pragma once

#include "runtime/formats/avro/schema.h"

/* For a union of several types. If not, `type` takes whichever branch comes. */
bool avro_struct_holds_branches(const AvroNode *node, const Type *type, Arena *arena);

/* For a node that is no union, as it was in a version of the schema before others joined it. If
 * `type` stands for the later union, returns one with the node as its only branch; else NULL. */
const AvroNode *avro_as_lone_branch(const AvroNode *node, const Type *type, Arena *arena);
