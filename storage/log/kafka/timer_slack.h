/* timer_slack.h: keeps an idle client's main thread from spinning.
 *
 * Older librdkafkas round the wait for each of that thread's timers down to whole milliseconds, and
 * spin through the rest. The kernel is told that it may end the thread's waits a little late, which
 * mostly carries them past the timer. Events still wake the thread at once. */
#pragma once

#include <librdkafka/rdkafka.h>

void timer_slack_configure(rd_kafka_conf_t *config);
