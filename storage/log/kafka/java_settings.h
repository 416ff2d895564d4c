/* java_settings.h: the SASL and TLS settings of Kafka's Java client, as librdkafka has to be told
 * them. Those that already have librdkafka's names stay as they are. */
#pragma once

#include "storage/log/log.h"

/* Replaces the options' client settings with their translation, in the arena. It reads the start of
 * key and trust stores. An error never quotes a value that may be secret. */
Status java_settings_translate(KafkaLogOptions *options, Arena *arena, Error *err);
