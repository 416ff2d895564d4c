#include "runtime/formats/connect.h"

#include "base/decimal.h"
#include "base/text_number.h"

const ConnectTime *connect_time_named(const char *name)
{
    static const ConnectTime times[] = {
        {CONNECT_DATE, TYPE_DATE, 1},
        {CONNECT_TIME, TYPE_TIME, 1},
        {CONNECT_TIMESTAMP, TYPE_TIMESTAMP, 1},
        {"io.debezium.time.Date", TYPE_DATE, 1},
        {"io.debezium.time.Time", TYPE_TIME, 1},
        {"io.debezium.time.MicroTime", TYPE_TIME, 1000},
        {"io.debezium.time.NanoTime", TYPE_TIME, 1000000},
        {"io.debezium.time.Timestamp", TYPE_TIMESTAMP, 1},
        {"io.debezium.time.MicroTimestamp", TYPE_TIMESTAMP, 1000},
        {"io.debezium.time.NanoTimestamp", TYPE_TIMESTAMP, 1000000},
    };
    for (size_t i = 0; name != NULL && i < COUNT_OF(times); i++) {
        if (strcmp(times[i].name, name) == 0)
            return &times[i];
    }
    return NULL;
}

/* Leaves *number as it is if `given` is missing. */
static bool read_digit_count(json_object *given, int64_t *number)
{
    return given == NULL || text_integer_parse(bytes_of(json_object_get_string(given)), 0,
                                               DECIMAL_MAX_PRECISION, number);
}

const Type *connect_decimal_of(json_object *precision, json_object *scale, Arena *arena)
{
    int64_t digits = CONNECT_DEFAULT_PRECISION;
    int64_t fraction_digits = 0;
    if (!read_digit_count(precision, &digits) || !read_digit_count(scale, &fraction_digits) ||
        digits == 0 || fraction_digits > digits)
        return NULL;
    return type_decimal(arena, (int)digits, (int)fraction_digits);
}

const Type *connect_decimal_of_parameters(json_object *schema, Arena *arena)
{
    json_object *parameters = json_object_object_get(schema, "connect.parameters");
    json_object *scale = json_object_object_get(parameters, "scale");
    if (scale == NULL)
        return NULL;
    return connect_decimal_of(json_object_object_get(parameters, "connect.decimal.precision"),
                              scale, arena);
}

void connect_print_decimal_parameters(Buffer *out, const Type *type)
{
    buffer_append_format(
        out, "\"connect.parameters\":{\"scale\":\"%d\",\"connect.decimal.precision\":\"%d\"}",
        type->scale, type->precision);
}

bool connect_load_decimal(Bytes bytes, Value *unscaled)
{
    while (bytes.length > 1 && (int8_t)bytes.data[0] == (int8_t)bytes.data[1] >> 7)
        bytes = bytes_after(bytes, 1);
    if (bytes.length == 0 || bytes.length > DECIMAL_MAX_PRECISION / 2)
        return false;
    *unscaled = bytes.length <= sizeof(int64_t) ? value_integer(connect_load_small_decimal(bytes))
                                                : value_from_bytes(bytes);
    return true;
}
