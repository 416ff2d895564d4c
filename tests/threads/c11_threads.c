/* c11_threads.c: linked into a build with SANITIZE=thread. librdkafka uses C11's threads, which
 * glibc implements without passing through the functions that ThreadSanitizer watches. These take
 * their place and do pass through them. glibc gives both kinds of object the same layout. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <threads.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

static int result_of(int code)
{
    switch (code) {
    case 0:
        return thrd_success;
    case ETIMEDOUT:
        return thrd_timedout;
    default:
        return thrd_error;
    }
}

typedef struct Start {
    thrd_start_t run;
    void *argument;
} Start;

static void *run_start(void *context)
{
    Start start = *(Start *)context;
    free(context);
    return (void *)(intptr_t)start.run(start.argument); // NOLINT(performance-no-int-to-ptr)
}

int thrd_create(thrd_t *thread, thrd_start_t run, void *argument)
{
    Start *start = malloc(sizeof *start);
    if (start == NULL)
        return thrd_nomem;
    *start = (Start){run, argument};
    int code = pthread_create(thread, NULL, run_start, start);
    if (code != 0)
        free(start);
    return result_of(code);
}

int thrd_join(thrd_t thread, int *result)
{
    void *returned;
    int code = pthread_join(thread, &returned);
    if (code == 0 && result != NULL)
        *result = (int)(intptr_t)returned;
    return result_of(code);
}

void call_once(once_flag *flag, void (*run)(void))
{
    pthread_once((pthread_once_t *)flag, run);
}

int mtx_init(mtx_t *mutex, int type)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    if (type & mtx_recursive)
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    int code = pthread_mutex_init((pthread_mutex_t *)mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return result_of(code);
}

void mtx_destroy(mtx_t *mutex)
{
    pthread_mutex_destroy((pthread_mutex_t *)mutex);
}

int mtx_lock(mtx_t *mutex)
{
    return result_of(pthread_mutex_lock((pthread_mutex_t *)mutex));
}

int mtx_unlock(mtx_t *mutex)
{
    return result_of(pthread_mutex_unlock((pthread_mutex_t *)mutex));
}

int cnd_init(cnd_t *condition)
{
    return result_of(pthread_cond_init((pthread_cond_t *)condition, NULL));
}

void cnd_destroy(cnd_t *condition)
{
    pthread_cond_destroy((pthread_cond_t *)condition);
}

int cnd_signal(cnd_t *condition)
{
    return result_of(pthread_cond_signal((pthread_cond_t *)condition));
}

int cnd_broadcast(cnd_t *condition)
{
    return result_of(pthread_cond_broadcast((pthread_cond_t *)condition));
}

int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    return result_of(pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex));
}

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline)
{
    return result_of(
        pthread_cond_timedwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, deadline));
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
