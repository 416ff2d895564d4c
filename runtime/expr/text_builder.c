#include "runtime/expr/text_builder.h"

#include "base/thread.h"

enum {
    MOST_KEPT_BYTES = 1024 * 1024
};

static void release(void *text)
{
    buffer_free(text);
}

Buffer *text_begin(void)
{
    static _Thread_local Buffer text;
    static _Thread_local bool is_registered;
    if (!is_registered)
        thread_on_exit(release, &text);
    is_registered = true;
    if (text.capacity > MOST_KEPT_BYTES)
        buffer_free(&text);
    text.length = 0;
    return &text;
}

Value text_finish(const Buffer *text, EvalContext *context)
{
    if (text_is_too_long(text))
        return eval_fail(context, "the result would be longer than %d bytes", TEXT_MOST_BYTES);
    return value_from_bytes(arena_copy_bytes(context->scratch, buffer_bytes(text)));
}
