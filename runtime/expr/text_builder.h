/* text_builder.h: where a step puts together a STRING or BYTES of unknown length. Each thread keeps
 * one buffer, so that no row calls malloc. */
#pragma once

#include "planner/function.h"

enum {
    TEXT_MOST_BYTES = 64 * 1024 * 1024
};

/* The thread's buffer, emptied. Evaluate nothing else until it is finished. */
Buffer *text_begin(void);

/* A loop that can multiply its input stops on this, and text_finish then fails. */
static inline bool text_is_too_long(const Buffer *text)
{
    return text->length > TEXT_MOST_BYTES;
}

/* Copies the text to the scratch arena. */
Value text_finish(const Buffer *text, EvalContext *context);
