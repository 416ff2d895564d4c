#include "base/check.h"

#include <stdlib.h>

#include "base/logging.h"

void check_failed(const char *condition, const char *file, int line)
{
    LOG_ERROR("internal error at %s:%d: %s", file, line, condition);
    abort();
}
