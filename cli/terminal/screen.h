/* screen.h: takes over the whole terminal, and gives it back as it was on every way out: a return,
 * a crash, or Ctrl-Z. The signals of signals.h are the caller's to notice.
 *
 * Threading: the main thread. There is one screen. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Standard input and output must be the terminal. */
Status screen_open(Error *err);
void screen_close(void);

/* Replaces what is shown. The lines must fit, and each ends with a line break. False if the
 * terminal has gone. */
bool screen_draw(Bytes lines);

/* Whether the screen has changed size, or been lent and taken back, since it was drawn. */
bool screen_is_stale(void);

/* Besides these, a key is its character. */
enum {
    KEY_NONE = -1,
    KEY_GONE = -2, /* There will be no more. */
    KEY_UP = -3,
    KEY_DOWN = -4,
    KEY_PAGE_UP = -5,
    KEY_PAGE_DOWN = -6,
};

/* A signal ends the wait early. */
int screen_read_key(int wait_ms);
