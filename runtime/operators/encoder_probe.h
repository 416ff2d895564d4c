/* encoder_probe.h: finds out whether a codec can write yet. One that needs a schema registry
 * cannot until that has answered, and a task must know it before a row has changed its state. */
#pragma once

#include "runtime/formats/record_codec.h"

/* Encodes a blank row of `source`, the codec's own. Fails only with ERROR_UNAVAILABLE. */
Status encoder_probe(RecordCodec *codec, const Source *source, bool key_only, Arena *scratch,
                     Error *err);
