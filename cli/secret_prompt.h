/* secret_prompt.h: asks for a password on the terminal, without showing it. The main thread only.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends what was typed. Fails if the process has no terminal. */
Status secret_prompt(const char *prompt, Buffer *secret, Error *err);
