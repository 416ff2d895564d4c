#include "runtime/undo.h"

void undo_note(Undo *undo, void *target, size_t size)
{
    VECTOR_PUSH(&undo->notes, (UndoNote){target, size, false});
    buffer_append(&undo->contents, target, size);
}

void undo_note_buffer(Undo *undo, Buffer *buffer)
{
    VECTOR_PUSH(&undo->notes, (UndoNote){buffer, buffer->length, true});
    buffer_append_bytes(&undo->contents, buffer_bytes(buffer));
}

void undo_roll_back(Undo *undo, size_t count)
{
    while (undo->notes.count > count) {
        const UndoNote *note = &undo->notes.items[--undo->notes.count];
        undo->contents.length -= note->size;
        const char *contents = undo->contents.data + undo->contents.length;
        if (note->is_buffer) {
            Buffer *buffer = note->target;
            buffer->length = 0;
            buffer_append(buffer, contents, note->size);
        } else {
            memcpy(note->target, contents, note->size);
        }
    }
}

void undo_clear(Undo *undo)
{
    undo->notes.count = 0;
    undo->contents.length = 0;
}

void undo_free(Undo *undo)
{
    VECTOR_FREE(&undo->notes);
    buffer_free(&undo->contents);
}
