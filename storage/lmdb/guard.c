#include "storage/lmdb/guard.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>

#include "base/check.h"
#include "base/memory.h"

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE};
static struct sigaction earlier_actions[COUNT_OF(faults)];
static _Thread_local sigjmp_buf *volatile escape;

static void leave_guarded_work(void)
{
    if (escape != NULL)
        siglongjmp(*escape, 1);
}

/* Any other fault is a bug, and happens again under the earlier handler once this one returns. */
static void on_fault(int number, siginfo_t *details, void *machine)
{
    (void)machine;
    leave_guarded_work();
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &earlier_actions[i], NULL);
    bool was_sent = details->si_code <= 0;
    if (was_sent)
        raise(number);
}

static void install_handlers(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        CHECK(sigaction(faults[i], &action, &earlier_actions[i]) == 0);
}

void lmdb_guard_assertion(MDB_env *env, const char *message)
{
    (void)env;
    (void)message;
    leave_guarded_work();
}

int lmdb_guard(int (*work)(void *context), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    CHECK(pthread_once(&once, install_handlers) == 0);
    sigjmp_buf here;
    if (sigsetjmp(here, 1) != 0) {
        escape = NULL;
        return MDB_CORRUPTED;
    }
    escape = &here;
    int code = work(context);
    escape = NULL;
    return code;
}
