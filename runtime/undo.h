/* undo.h: a journal of what memory held, so that a task can take back what a record did to it.
 * Stores have a journal of their own. A zeroed Undo is empty. Threading: one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

typedef struct UndoNote {
    void *target;
    size_t size;
    bool is_buffer;
} UndoNote;

typedef struct Undo {
    VECTOR(UndoNote) notes;
    Buffer contents; /* Of each note's target, in their order. */
} Undo;

/* Call before a change. The target must stay where it is until the journal is cleared. */
void undo_note(Undo *undo, void *target, size_t size);

/* For a buffer that is about to be overwritten. If it is only added to, note its length. */
void undo_note_buffer(Undo *undo, Buffer *buffer);

/* Restores what was noted since `notes.count` was `count`. */
void undo_roll_back(Undo *undo, size_t count);

/* Empties it, and lets the changes stand. */
void undo_clear(Undo *undo);
void undo_free(Undo *undo);
