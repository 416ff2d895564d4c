/* embedded.h: a server of the shell's own, on a free loopback port and the embedded log. */
#pragma once

#include "base/error.h"

typedef struct Embedded Embedded;

/* With a NULL `directory`, the data goes in a temporary one, which embedded_stop removes. */
Status embedded_start(const char *directory, const char *extension_directory, Embedded **embedded,
                      Error *err);
const char *embedded_url(const Embedded *embedded);
void embedded_stop(Embedded *embedded);
