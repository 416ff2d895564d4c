/* scalar.h: which Avro types a SQL type other than ARRAY, MAP and STRUCT can be read from and
 * written as, and the general way to do it. The codecs have short cuts for the common pairs.
 * Nothing is rounded, but a time to milliseconds and a DOUBLE that is written as a float. */
#pragma once

#include "base/value.h"
#include "runtime/formats/avro/schema.h"

/* Turns what avro_read_scalar gave into a value of `type`, or says why it is none. */
Status avro_convert_read(const AvroNode *node, Value read, const Type *type, Arena *scratch,
                         Value *value, Error *err);

typedef enum AvroFit {
    AVRO_FIT_NONE,
    AVRO_FIT_SOME_VALUES,
    AVRO_FIT_WIDER,
    AVRO_FIT_EXACT,
} AvroFit;

/* How well values of `type` can be written as the node. */
AvroFit avro_fit(const Type *type, const AvroNode *node);

/* Appends a present value of a type that fits the node. */
Status avro_write_scalar(const AvroNode *node, const Type *type, Value value, Buffer *out,
                         Error *err);

/* Drops the length from the value of type bytes that ends `out`, from `start` on. Confluent's
 * serializers leave it out when that value is the whole payload. */
void avro_make_bytes_bare(Buffer *out, size_t start);
