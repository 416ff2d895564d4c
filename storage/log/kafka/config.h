/* config.h: librdkafka's settings for each kind of client: weir's, and over them the user's, except
 * where those would break a guarantee. */
#pragma once

#include <librdkafka/rdkafka.h>

#include "storage/log/log.h"

typedef struct KafkaRole {
    rd_kafka_type_t type;
    /* Defaults for this client alone. */
    const LogSetting *settings;
    size_t setting_count;
    size_t most_batch_bytes;     /* Caps a producer's batch.size, even the user's; 0 for no cap. */
    int64_t longest_delivery_ms; /* Likewise for its delivery.timeout.ms. */
} KafkaRole;

/* Fails with ERROR_REQUEST if librdkafka rejects a setting, or it would break a guarantee. */
Status kafka_config_new(const KafkaLogOptions *options, const KafkaRole *role,
                        rd_kafka_conf_t **config, Error *err);

/* With copies of these client settings, which go over its own. */
KafkaLogOptions kafka_options_with(KafkaLogOptions options, const LogSetting *added,
                                   size_t added_count, Arena *arena);

/* Fails if this version of librdkafka cannot do what the options ask. */
Status kafka_config_check(const KafkaLogOptions *options, Error *err);

/* Warns of settings that this version of librdkafka is known to mishandle. */
void kafka_config_warn(const KafkaLogOptions *options);

/* Whether the librdkafka that is loaded is at least this release. */
static inline bool kafka_version_at_least(int major, int minor, int patch)
{
    return rd_kafka_version() >= (major << 24 | minor << 16 | patch << 8);
}
