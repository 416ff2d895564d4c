#include "runtime/formats/client_json.h"

#include "runtime/formats/json/writer.h"

void client_json_value(Buffer *out, const Type *type, Value value)
{
    json_write_value(out, type, value, JSON_STYLE_CLIENT);
}

void client_json_string(Buffer *out, Bytes text)
{
    json_write_string(out, text, JSON_STYLE_CLIENT);
}
