/* foreign_key_join.h: the messages that the three steps of a foreign-key join exchange.
 *
 * A left row subscribes to the right row that it names (subscribe.c), the right row's partition
 * answers (foreign_key_join.c), and the answers return to the left row's partition
 * (latest_answer.c). Answers from different partitions can overtake each other, so each carries the
 * version of the left row that it is for. */
#pragma once

/* The SUBSCRIPTION_ACTION column. Stored in repartition topics. */
typedef enum SubscriptionAction {
    ACTION_UPDATE = 0, /* The left row is new or has changed. Its answer is a row of the result. */
    ACTION_DELETE = 1, /* The left row is gone. */
    ACTION_WITHDRAW = 2, /* It names another right row now. This gets no answer. */
    ACTION_NO_MATCH = 3, /* The answer to an update that has no place in an inner join's result. */
} SubscriptionAction;
