/* window_key.h: the window at the end of a record's key, as Kafka Streams lays it out: a session's
 * end, and then any window's start, each in eight big-endian bytes. */
#pragma once

#include "base/wire.h"
#include "planner/source.h"
#include "runtime/row.h"

static inline void window_key_append(Buffer *key, WindowKind kind, Window window)
{
    if (kind == WINDOW_SESSION)
        wire_put_u64(key, (uint64_t)window.end_ms);
    if (kind != WINDOW_NONE)
        wire_put_u64(key, (uint64_t)window.start_ms);
}

/* Cuts the window off the key of a windowed source. False if the key is too short to have one. */
static inline bool window_key_split(const Source *source, Bytes *key, Window *window)
{
    bool is_session = source->window_kind == WINDOW_SESSION;
    size_t length = (is_session ? 2 : 1) * sizeof(uint64_t);
    if (key->length < length)
        return false;
    Bytes suffix = bytes_after(*key, key->length - length);
    key->length -= length;
    uint64_t start_ms = 0;
    uint64_t end_ms = 0;
    if (is_session)
        wire_get_u64(&suffix, &end_ms);
    wire_get_u64(&suffix, &start_ms);
    *window = (Window){(int64_t)start_ms, (int64_t)end_ms};
    if (!is_session &&
        __builtin_add_overflow(window->start_ms, source->window_size_ms, &window->end_ms))
        window->end_ms = INT64_MAX;
    return true;
}
