/* frames.h: how a server sends another its share of a pull query. Each frame is a byte for its
 * kind, its length as a varint, and that many bytes. */
#pragma once

#include "base/buffer.h"

typedef enum FrameKind {
    FRAME_UNMET = 'U', /* First: the wanted partitions, as they stand once it has taken its own. */
    FRAME_UNMET_YET = 'Y', /* The same, from a server that expects more partitions. */
    FRAME_ROWS = 'R', /* Each is a zero byte and a binary row. None tells that a scan goes on. */
    FRAME_END = 'Z',
    FRAME_FAILURE = 'F', /* In place of the end: a message. */
} FrameKind;

typedef struct Frame {
    FrameKind kind;
    Bytes content;
} Frame;

void frame_append(Buffer *out, Frame frame);

/* Advances `input` past a frame. False if it does not hold a whole one yet. */
bool frame_read(Bytes *input, Frame *frame);
