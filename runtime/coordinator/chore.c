#include "runtime/coordinator/chore.h"

#include "base/check.h"

static void *run(void *context)
{
    Chore *chore = context;
    chore->status = chore->work(chore->context, &chore->failure);
    atomic_store(&chore->done, true);
    waker_wake(chore->waker);
    return NULL;
}

void chore_start(Chore *chore)
{
    CHECK(!chore->started);
    chore->started = true;
    atomic_store(&chore->done, false);
    Error ignored; /* With no thread to be had, late is better than never. */
    chore->has_thread = !chore->runs_inline && thread_start(&chore->thread, chore->name, run, chore,
                                                            &ignored) == STATUS_OK;
    if (!chore->has_thread)
        run(chore);
}

bool chore_is_done(const Chore *chore)
{
    return chore->started && atomic_load(&chore->done);
}

Status chore_finish(Chore *chore, Error *err)
{
    if (!chore->started)
        return STATUS_OK;
    if (chore->has_thread)
        thread_join(chore->thread);
    chore->started = false;
    if (chore->status != STATUS_OK)
        *err = chore->failure;
    return chore->status;
}
