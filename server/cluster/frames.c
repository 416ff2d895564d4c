#include "server/cluster/frames.h"

#include "base/wire.h"

void frame_append(Buffer *out, Frame frame)
{
    buffer_append_byte(out, (uint8_t)frame.kind);
    wire_put_varint(out, frame.content.length);
    buffer_append_bytes(out, frame.content);
}

bool frame_read(Bytes *input, Frame *frame)
{
    if (input->length == 0)
        return false;
    Bytes rest = bytes_after(*input, 1);
    uint64_t length;
    if (!wire_get_varint(&rest, &length) || length > rest.length)
        return false;
    *frame = (Frame){(FrameKind)input->data[0], {rest.data, length}};
    *input = bytes_after(rest, length);
    return true;
}
