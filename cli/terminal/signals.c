#include "cli/terminal/signals.h"

#include <signal.h>
#include <unistd.h>

#include "base/check.h"
#include "base/memory.h"

static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGALRM};

static volatile sig_atomic_t interrupted;
static volatile sig_atomic_t terminated;

static void note_signal(int number)
{
    if (number == SIGINT) {
        interrupted = 1;
        return;
    }
    terminated = 1;
    /* A signal that comes just before a blocking call, as between two of libedit's reads, does not
     * interrupt it. So it comes again until the process ends. */
    alarm(1);
}

void signals_catch(void)
{
    struct sigaction action = {.sa_handler = note_signal};
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        CHECK(sigaction(caught[i], &action, NULL) == 0);
    action.sa_handler = SIG_IGN;
    CHECK(sigaction(SIGPIPE, &action, NULL) == 0);
}

bool signals_interrupted(void)
{
    return interrupted || terminated;
}

bool signals_terminated(void)
{
    return terminated;
}

void signals_resume(void)
{
    interrupted = 0;
}

void signals_hold(bool held)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaddset(&set, caught[i]);
    CHECK(pthread_sigmask(held ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL) == 0);
}
