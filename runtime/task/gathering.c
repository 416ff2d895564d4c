#include "runtime/task/gathering.h"

enum {
    TICK_MS = 50
};

bool gathering_goes_on(Gathering *gathering, bool has_backlog, int64_t now_ms)
{
    bool goes_on = has_backlog && now_ms < gathering->due_ms;
    gathering->due_ms = has_backlog ? (now_ms / TICK_MS + 1) * TICK_MS : 0;
    return goes_on;
}
