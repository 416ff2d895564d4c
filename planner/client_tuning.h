/* client_tuning.h: the 'kafka.<setting>' properties, which tune the Kafka clients of a query.
 *
 * Only settings on a list are taken, and within limits, so none can name a host, a secret or a
 * file, or weaken a guarantee. A ClientTuning is a plain value, and zeroed it sets nothing. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#define CLIENT_TUNING_PREFIX "kafka."

enum {
    CLIENT_SETTING_COUNT = 14
};

typedef enum ClientRole {
    CLIENT_CONSUMER,
    CLIENT_PRODUCER,
} ClientRole;

typedef struct ClientTuning {
    bool is_set[CLIENT_SETTING_COUNT];
    int32_t values[CLIENT_SETTING_COUNT];
} ClientTuning;

/* `name` is librdkafka's or the Java client's, without the prefix. Fails with ERROR_STATEMENT. */
Status client_tuning_set(ClientTuning *tuning, const char *name, const char *value, Error *err);

/* Of each setting, by its index. The name is librdkafka's. */
const char *client_setting_name(size_t setting);
ClientRole client_setting_role(size_t setting);
const char *client_tuning_value(const ClientTuning *tuning, size_t setting, Arena *arena);

bool client_tuning_is_empty(const ClientTuning *tuning);

/* Only the settings of one kind of client. */
ClientTuning client_tuning_for(const ClientTuning *tuning, ClientRole role);

/* Takes over the settings that it does not have itself. */
void client_tuning_inherit(ClientTuning *tuning, const ClientTuning *defaults);
