#include "storage/log/kafka/timer_slack.h"

#include <sys/prctl.h>

#include "base/check.h"
#include "base/logging.h"

enum {
    MAIN_SLACK_NS = 4000000,
    USUAL_SLACK_NS = 50000, /* Linux's default. */
};

static const char INTERCEPTOR[] = "weir-timer-slack";

/* The main thread starts the brokers' threads, which would inherit its slack. */
static rd_kafka_resp_err_t on_thread_start(rd_kafka_t *handle, rd_kafka_thread_type_t type,
                                           const char *name, void *context)
{
    (void)handle;
    (void)context;
    unsigned long slack_ns = type == RD_KAFKA_THREAD_MAIN ? MAIN_SLACK_NS : USUAL_SLACK_NS;
    if (prctl(PR_SET_TIMERSLACK, slack_ns, 0UL, 0UL, 0UL) != 0)
        LOG_DEBUG("cannot set the timer slack of librdkafka's thread %s", name);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

static rd_kafka_resp_err_t on_new(rd_kafka_t *handle, const rd_kafka_conf_t *config, void *context,
                                  char *reason, size_t reason_size)
{
    (void)config;
    (void)reason;
    (void)reason_size;
    return rd_kafka_interceptor_add_on_thread_start(handle, INTERCEPTOR, on_thread_start, context);
}

void timer_slack_configure(rd_kafka_conf_t *config)
{
    CHECK(rd_kafka_conf_interceptor_add_on_new(config, INTERCEPTOR, on_new, NULL) ==
          RD_KAFKA_RESP_ERR_NO_ERROR);
}
