#include "runtime/formats/recognize.h"

#include <inttypes.h>

#include "base/utf8.h"
#include "base/wire.h"
#include "runtime/formats/json/scanner.h"

typedef enum WireType {
    WIRE_TYPE_VARINT = 0,
    WIRE_TYPE_FIXED_64 = 1,
    WIRE_TYPE_SIZED = 2,
    WIRE_TYPE_FIXED_32 = 5,
} WireType;

bool recognize_json(Bytes bytes)
{
    JsonScanner scanner = json_scanner(bytes);
    JsonToken token;
    return json_scan_value(&scanner, &token) && json_scan_finish(&scanner);
}

static bool skip_bytes(Bytes *input, uint64_t count)
{
    if (count > input->length)
        return false;
    *input = bytes_after(*input, count);
    return true;
}

static bool skip_protobuf_field(Bytes *input)
{
    uint64_t tag;
    uint64_t number;
    if (!wire_get_varint(input, &tag) || tag >> 3 == 0 || tag > UINT32_MAX)
        return false;
    switch (tag & 7) {
    case WIRE_TYPE_VARINT:
        return wire_get_varint(input, &number);
    case WIRE_TYPE_FIXED_64:
        return skip_bytes(input, sizeof(uint64_t));
    case WIRE_TYPE_SIZED:
        return wire_get_varint(input, &number) && skip_bytes(input, number);
    case WIRE_TYPE_FIXED_32:
        return skip_bytes(input, sizeof(uint32_t));
    default:
        return false;
    }
}

bool recognize_protobuf(Bytes bytes)
{
    bool has_fields = bytes.length > 0;
    while (bytes.length > 0) {
        if (!skip_protobuf_field(&bytes))
            return false;
    }
    return has_fields;
}

/* The path to a message in its file, and then that message's fields. */
static bool is_protobuf(Bytes payload)
{
    int64_t index_count;
    if (!wire_get_signed(&payload, &index_count) || index_count < 0)
        return false;
    for (int64_t index; index_count > 0; index_count--) {
        if (!wire_get_signed(&payload, &index) || index < 0)
            return false;
    }
    return recognize_protobuf(payload);
}

/* Avro has no structure without its schema, so it is what remains. */
const char *recognize_framed_format(Bytes bytes)
{
    Bytes payload = bytes_after(bytes, RECOGNIZE_FRAME_BYTES);
    if (recognize_json(payload))
        return "JSON_SR";
    return is_protobuf(payload) ? "PROTOBUF" : "AVRO";
}

static bool has_utf16_mark(Bytes bytes)
{
    return bytes.length >= 2 &&
           (memcmp(bytes.data, "\xFF\xFE", 2) == 0 || memcmp(bytes.data, "\xFE\xFF", 2) == 0);
}

Status recognize_refuse_other_than_text(Bytes bytes, const char *format_name, Error *err)
{
    if (has_utf16_mark(bytes))
        return error_set(err, ERROR_RECORD, "%s must be UTF-8, but this looks like UTF-16: %s",
                         format_name, utf8_excerpt(bytes).text);
    if (!recognize_frame(bytes))
        return STATUS_OK;
    uint32_t schema_id;
    memcpy(&schema_id, bytes.data + 1, sizeof schema_id);
    const char *likely = recognize_framed_format(bytes);
    error_fill(err, ERROR_RECORD, (Span){0},
               "this is not %s, but looks like %s with the Schema Registry's id %" PRIu32 ": %s",
               format_name, likely, be32toh(schema_id), utf8_excerpt(bytes).text);
    return error_hint(err, "If so, declare the source with the format '%s'.", likely);
}
