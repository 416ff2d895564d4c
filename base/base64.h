/* base64.h: bytes as text, in the standard alphabet of RFC 4648. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

/* Padded, on one line. */
void base64_encode(Buffer *out, Bytes bytes);

/* Padding is optional and line breaks are ignored; any other stray character makes it false. The
 * result lives in the arena and is never absent. */
bool base64_decode(Bytes text, Arena *arena, Bytes *bytes);
