#include "runtime/formats/protobuf/indexes.h"

#include <inttypes.h>

static void put_path(Buffer *out, const ProtoMessage *message, int64_t count)
{
    if (message->parent != NULL)
        put_path(out, message->parent, count + 1);
    else
        wire_put_signed(out, count);
    wire_put_signed(out, (int64_t)message->index);
}

void proto_put_indexes(Buffer *out, const ProtoMessage *message)
{
    if (message->parent == NULL && message->index == 0)
        buffer_append_byte(out, 0);
    else
        put_path(out, message, 1);
}

static const ProtoMessage *message_at(const ProtoScope *scope, int64_t index)
{
    for (size_t i = (size_t)index; i < scope->messages.count; i++) {
        const ProtoMessage *message = scope->messages.items[i];
        if (!message->is_implied && message->index == (size_t)index)
            return message;
    }
    return NULL;
}

Status proto_take_indexes(const ProtoSchema *schema, Bytes *payload, const ProtoMessage **message,
                          Error *err)
{
    int64_t count;
    if (!wire_get_signed(payload, &count) || count < 0)
        return error_set(err, ERROR_RECORD, "the record does not start with message indexes");
    const ProtoScope *scope = &schema->file->scope;
    do {
        int64_t index = 0;
        if (count > 0 && !wire_get_signed(payload, &index))
            return error_set(err, ERROR_RECORD, "the record's message indexes are cut short");
        *message = message_at(scope, index);
        if (*message == NULL)
            return error_set(err, ERROR_RECORD,
                             "the schema has no message for the record's index %" PRId64, index);
        scope = &(*message)->scope;
    } while (--count > 0);
    return STATUS_OK;
}
