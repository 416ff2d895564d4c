/* connect.h: Kafka Connect's marks in Avro and JSON schemas. ksqlDB's types pass through Connect's
 * on their way to a schema and back, so these decide what a column's type is. */
#pragma once

#include <json-c/json.h>

#include "base/value.h"

#define CONNECT_DATE "org.apache.kafka.connect.data.Date"
#define CONNECT_TIME "org.apache.kafka.connect.data.Time"
#define CONNECT_TIMESTAMP "org.apache.kafka.connect.data.Timestamp"
#define CONNECT_DECIMAL "org.apache.kafka.connect.data.Decimal"

enum {
    CONNECT_DEFAULT_PRECISION = 64
};

/* A whole number that counts days or fractions of a second. */
typedef struct ConnectTime {
    const char *name;
    TypeKind meaning; /* DATE, TIME or TIMESTAMP */
    int64_t ticks;    /* How many of its units make one of the SQL type's. */
} ConnectTime;

/* One of Kafka Connect's own or of Debezium's, or NULL. `name` may be NULL. */
const ConnectTime *connect_time_named(const char *name);

/* The DECIMAL with the scale and precision of two numbers, or of two strings that hold numbers.
 * Either may be missing. NULL if there is no such type. */
const Type *connect_decimal_of(json_object *precision, json_object *scale, Arena *arena);

/* The DECIMAL that a schema's "connect.parameters" describe, or NULL. */
const Type *connect_decimal_of_parameters(json_object *schema, Arena *arena);

/* Appends the "connect.parameters" member for a DECIMAL. */
void connect_print_decimal_parameters(Buffer *out, const Type *type);

/* A decimal's digits are written as big-endian two's complement. This takes one to eight bytes. */
static inline int64_t connect_load_small_decimal(Bytes bytes)
{
    uint64_t number = (uint8_t)bytes.data[0] >> 7 != 0 ? UINT64_MAX : 0;
    for (size_t i = 0; i < bytes.length; i++)
        number = number << 8 | (uint8_t)bytes.data[i];
    return (int64_t)number;
}

/* The value borrows the bytes. False if there are none, or far more than any DECIMAL has. */
bool connect_load_decimal(Bytes bytes, Value *unscaled);
