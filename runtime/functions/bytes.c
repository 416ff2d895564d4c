/* Between bytes and text, numbers, digests and UUIDs. */
#include <md5.h>
#include <sys/random.h>

#include "base/base64.h"
#include "base/check.h"
#include "runtime/functions/text.h"

enum {
    UUID_BYTES = 16
};

typedef enum Encoding {
    ENCODING_HEX,
    ENCODING_UTF8,
    ENCODING_ASCII,
    ENCODING_BASE64,
    ENCODING_COUNT,
} Encoding;

/* Fails the evaluation if it returns false. */
static bool find_encoding(Value name, Encoding *encoding, EvalContext *context)
{
    static const char *const names[ENCODING_COUNT] = {"hex", "utf8", "ascii", "base64"};
    for (*encoding = 0; *encoding < ENCODING_COUNT; ++*encoding) {
        if (text_equal_ignoring_case(value_bytes(name), names[*encoding]))
            return true;
    }
    eval_fail(context, "'%s' is no encoding; use hex, utf8, ascii or base64",
              utf8_excerpt(value_bytes(name)).text);
    return false;
}

#define SMALL_DIGITS "0123456789abcdef"
#define CAPITAL_DIGITS "0123456789ABCDEF"

static void append_hex(Buffer *out, Bytes bytes, const char *digits)
{
    for (size_t i = 0; i < bytes.length; i++) {
        buffer_append(out, &digits[(uint8_t)bytes.data[i] >> 4], 1);
        buffer_append(out, &digits[bytes.data[i] & 0xF], 1);
    }
}

/* With `is_uneven`, the first byte has only one digit. */
static Value decode_hex(Bytes text, bool is_uneven, EvalContext *context)
{
    Buffer *out = text_begin();
    int high = is_uneven ? 0 : -1;
    for (size_t i = 0; i < text.length; i++) {
        int digit = text_hex_digit(text.data[i]);
        if (digit < 0)
            return eval_fail(context, "'%s' is not hexadecimal", utf8_excerpt(text).text);
        if (high >= 0)
            buffer_append_byte(out, (uint8_t)(high << 4 | digit));
        high = high >= 0 ? -1 : digit;
    }
    if (high >= 0)
        return eval_fail(context, "'%s' has an odd number of digits", utf8_excerpt(text).text);
    return text_finish(out, context);
}

/* Takes 0x2A and X'2A' as well as 2A. */
static Value decode_hex_literal(Bytes text, EvalContext *context)
{
    if (text.length >= 2 && text.data[0] == '0' && text.data[1] == 'x')
        return decode_hex(bytes_after(text, 2), text.length % 2 != 0, context);
    if (text.length >= 3 && (text.data[0] == 'x' || text.data[0] == 'X') && text.data[1] == '\'' &&
        text.data[text.length - 1] == '\'')
        text = (Bytes){text.data + 2, text.length - 3};
    return decode_hex(text, false, context);
}

static Value text_to_bytes(Value value, Encoding encoding, EvalContext *context)
{
    Bytes text = value_bytes(value);
    if (encoding == ENCODING_UTF8)
        return value;
    if (encoding == ENCODING_HEX)
        return decode_hex_literal(text, context);
    if (encoding == ENCODING_BASE64) {
        Bytes decoded;
        if (!base64_decode(text, context->scratch, &decoded))
            return eval_fail(context, "'%s' is not base64", utf8_excerpt(text).text);
        return value_from_bytes(decoded);
    }
    Buffer *out = text_begin();
    while (text.length > 0) {
        uint32_t code_point = text_take_character(&text);
        buffer_append_byte(out, code_point < 0x80 ? (uint8_t)code_point : '?');
    }
    return text_finish(out, context);
}

static Value bytes_to_text(Value value, Encoding encoding, const char *hex_digits,
                           EvalContext *context)
{
    Bytes bytes = value_bytes(value);
    Buffer *out = text_begin();
    if (encoding == ENCODING_HEX)
        append_hex(out, bytes, hex_digits);
    else if (encoding == ENCODING_BASE64)
        base64_encode(out, bytes);
    else if (encoding == ENCODING_UTF8)
        text_append_repaired(out, bytes);
    for (size_t i = 0; encoding == ENCODING_ASCII && i < bytes.length; i++)
        text_append_character(out, (uint8_t)bytes.data[i] < 0x80 ? (uint8_t)bytes.data[i] : 0xFFFD);
    return text_finish(out, context);
}

static Value to_bytes(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Encoding encoding;
    if (!find_encoding(arguments[1], &encoding, context))
        return VALUE_NULL;
    return text_to_bytes(arguments[0], encoding, context);
}

static Value from_bytes(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Encoding encoding;
    if (!find_encoding(arguments[1], &encoding, context))
        return VALUE_NULL;
    return bytes_to_text(arguments[0], encoding, CAPITAL_DIGITS, context);
}

static Value encode(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Encoding from;
    Encoding to;
    if (!find_encoding(arguments[1], &from, context) || !find_encoding(arguments[2], &to, context))
        return VALUE_NULL;
    Value bytes = text_to_bytes(arguments[0], from, context);
    return bytes.present ? bytes_to_text(bytes, to, SMALL_DIGITS, context) : VALUE_NULL;
}

static Value number_from_bytes(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Bytes order = call->argument_count > 1 ? value_bytes(arguments[1]) : bytes_of("BIG_ENDIAN");
    bool is_little = text_equal_ignoring_case(order, "LITTLE_ENDIAN");
    if (!is_little && !text_equal_ignoring_case(order, "BIG_ENDIAN"))
        return eval_fail(context, "'%s' is no byte order; use BIG_ENDIAN or LITTLE_ENDIAN",
                         utf8_excerpt(order).text);
    Bytes bytes = value_bytes(arguments[0]);
    size_t size = call->result->kind == TYPE_INT ? sizeof(int32_t) : sizeof(int64_t);
    if (bytes.length != size)
        return eval_fail(context, "%s needs %zu bytes, not %zu", call->function->name, size,
                         bytes.length);
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | (uint8_t)bytes.data[is_little ? size - 1 - i : i];
    /* A DOUBLE shares its bits with the integer. */
    return value_integer(size == sizeof(int32_t) ? (int32_t)(uint32_t)bits : (int64_t)bits);
}

static Value md5(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    MD5_CTX state;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&state);
    MD5Update(&state, (const uint8_t *)arguments[0].data, arguments[0].length);
    MD5Final(digest, &state);
    Buffer *out = text_begin();
    append_hex(out, (Bytes){(const char *)digest, sizeof digest}, SMALL_DIGITS);
    return text_finish(out, context);
}

static Value format_uuid(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    static const size_t group_bytes[] = {4, 2, 2, 2, 6};
    Bytes rest = value_bytes(arguments[0]);
    if (rest.length != UUID_BYTES)
        return eval_fail(context, "a UUID has %d bytes, not %zu", UUID_BYTES, rest.length);
    Buffer *out = text_begin();
    for (size_t i = 0; i < COUNT_OF(group_bytes); i++) {
        buffer_append_text(out, i > 0 ? "-" : "");
        append_hex(out, (Bytes){rest.data, group_bytes[i]}, SMALL_DIGITS);
        rest = bytes_after(rest, group_bytes[i]);
    }
    return text_finish(out, context);
}

static Value random_uuid(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)arguments;
    /* One system call serves several rows. */
    static _Thread_local uint8_t pool[16][UUID_BYTES];
    static _Thread_local size_t left;
    if (left == 0) {
        CHECK(getentropy(pool, sizeof pool) == 0);
        left = COUNT_OF(pool);
    }
    uint8_t *bytes = pool[--left];
    bytes[6] = (bytes[6] & 0x0F) | 0x40; /* Version 4. */
    bytes[8] = (bytes[8] & 0x3F) | 0x80; /* The variant of RFC 4122. */
    Value value = value_from_bytes((Bytes){(const char *)bytes, UUID_BYTES});
    return format_uuid(call, &value, context);
}

#define NUMBER_FROM_BYTES(type)                            \
    FUNCTION_OVERLOADS(                                    \
        {{{"bytes", "BYTES"}}, (type), number_from_bytes}, \
        {{{"bytes", "BYTES"}, {"byte_order", "STRING"}}, (type), number_from_bytes})

const FunctionDef bytes_functions[] = {
    {
        .name = "TO_BYTES",
        .category = "CONVERSIONS",
        .description = "The bytes that text stands for in an encoding: hex, utf8, ascii or base64.",
        .example = {"TO_BYTES('weir', 'utf8')", "d2Vpcg=="},
        .overloads =
            FUNCTION_OVERLOADS({{{"text", "STRING"}, {"encoding", "STRING"}}, "BYTES", to_bytes}),
    },
    {
        .name = "FROM_BYTES",
        .category = "CONVERSIONS",
        .description = "Bytes as text in an encoding: hex, utf8, ascii or base64.",
        .example = {"FROM_BYTES(TO_BYTES('*+', 'utf8'), 'hex')", "2A2B"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"bytes", "BYTES"}, {"encoding", "STRING"}}, "STRING", from_bytes}),
    },
    {
        .name = "ENCODE",
        .category = "STRING",
        .description = "Converts text from one encoding to another: hex, utf8, ascii or base64.",
        .example = {"ENCODE('weir', 'utf8', 'base64')", "d2Vpcg=="},
        .overloads = FUNCTION_OVERLOADS(
            {{{"text", "STRING"}, {"from", "STRING"}, {"to", "STRING"}}, "STRING", encode}),
    },
    {
        .name = "INT_FROM_BYTES",
        .category = "CONVERSIONS",
        .description = "Reads four bytes, BIG_ENDIAN unless the order is LITTLE_ENDIAN.",
        .example = {"INT_FROM_BYTES(TO_BYTES('FFFFFFFE', 'hex'))", "-2"},
        .overloads = NUMBER_FROM_BYTES("INTEGER"),
    },
    {
        .name = "BIGINT_FROM_BYTES",
        .category = "CONVERSIONS",
        .description = "Reads eight bytes, BIG_ENDIAN unless the order is LITTLE_ENDIAN.",
        .example = {"BIGINT_FROM_BYTES(TO_BYTES('0001000000000000', 'hex'), 'LITTLE_ENDIAN')",
                    "256"},
        .overloads = NUMBER_FROM_BYTES("BIGINT"),
    },
    {
        .name = "DOUBLE_FROM_BYTES",
        .category = "CONVERSIONS",
        .description = "Reads eight bytes, BIG_ENDIAN unless the order is LITTLE_ENDIAN.",
        .example = {"DOUBLE_FROM_BYTES(TO_BYTES('3FF8000000000000', 'hex'))", "1.5"},
        .overloads = NUMBER_FROM_BYTES("DOUBLE"),
    },
    {
        .name = "MD5",
        .category = "STRING",
        .description = "The MD5 digest of the text's UTF-8, in hexadecimal.",
        .example = {"MD5('abc')", "900150983cd24fb0d6963f7d28e17f72"},
        .overloads = FUNCTION_OVERLOADS({{{"text", "STRING"}}, "STRING", md5}),
    },
    {
        .name = "UUID",
        .category = "STRING",
        .description = "A new random UUID for each call, or the one that sixteen bytes spell.",
        .example = {"LEN(UUID())", "36"},
        .is_volatile = true,
        .overloads = FUNCTION_OVERLOADS({.result = "STRING", .evaluate = random_uuid},
                                        {{{"bytes", "BYTES"}}, "STRING", format_uuid}),
    },
    {.name = NULL},
};
