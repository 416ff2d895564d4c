/* reader.h: a cursor over Avro's binary encoding. It trusts no length and no count, never reads
 * outside the payload, and does work in proportion to the payload's size.
 *
 * Ownership: values borrow from the payload and the schema. Failures are ERROR_RECORD. */
#pragma once

#include "base/value.h"
#include "base/wire.h"
#include "runtime/formats/avro/schema.h"

typedef struct AvroReader {
    const char *at;
    const char *end;
    const char *start;
    int depth;
    size_t empty_values; /* How many values that take no bytes have been met. */
    Error *err;
} AvroReader;

/* The state of a walk over the blocks of an array or a map. It starts zeroed. */
typedef struct AvroBlock {
    size_t count;    /* Of the items that follow; 0 after the last block. */
    const char *end; /* Where the block said that it ends, or NULL. */
} AvroBlock;

static inline AvroReader avro_reader(Bytes payload, Error *err)
{
    return (AvroReader){payload.data, payload.data + payload.length, payload.data, .err = err};
}

/* Returns what follows the number, or NULL if it is cut short or has more than 64 bits. */
static inline __attribute__((always_inline)) const char *
avro_take_long(const char *at, const char *end, int64_t *number)
{
    uint64_t zigzag = 0;
    for (int shift = 0; at < end; shift += 7) {
        uint8_t byte = (uint8_t)*at++;
        if (shift == 63 && byte > 1)
            break;
        zigzag |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            *number = (int64_t)((zigzag >> 1) ^ (0 - (zigzag & 1)));
            return at;
        }
    }
    return NULL;
}

static inline double avro_load_double(const char *at)
{
    uint64_t bits;
    memcpy(&bits, at, sizeof bits);
    bits = le64toh(bits);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static inline float avro_load_float(const char *at)
{
    uint32_t bits;
    memcpy(&bits, at, sizeof bits);
    bits = le32toh(bits);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* Reads a value of avro_scalar_type(node). A decimal is not checked against its precision. */
Status avro_read_scalar(AvroReader *reader, const AvroNode *node, Value *value);

/* As avro_read_scalar for a whole payload of type bytes, which has no length before it. */
Status avro_read_bare_bytes(AvroReader *reader, const AvroNode *node, Value *value);

Status avro_read_branch(AvroReader *reader, const AvroNode *node, size_t *branch);

/* Moves to the next block of an array or a map, once the last one's items have been read. */
Status avro_read_block(AvroReader *reader, const AvroNode *node, AvroBlock *block);

/* For a walk that the schema directs: call before each value, and avro_leave after it. */
Status avro_enter(AvroReader *reader, const AvroNode *node);
static inline void avro_leave(AvroReader *reader)
{
    reader->depth--;
}

/* Steps over a value, and checks all of it but what its strings and bytes hold. */
Status avro_skip(AvroReader *reader, const AvroNode *node);

/* Fails if bytes are left, which means that the payload was written with another schema. */
Status avro_finish(const AvroReader *reader);

/* The double whose shortest digits are the float's: 0.1 rather than 0.10000000149. */
double avro_float_as_written(float number);
