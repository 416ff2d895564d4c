/* processing_log_setup.h: an engine's processing log, as the ksql.logging.processing settings ask
 * for it. */
#pragma once

#include "server/engine_parts.h"

/* NULL if the settings leave it off. The engine's log must be open. */
ProcessingLog *processing_log_for_engine(Engine *engine);

/* Once the engine takes statements: creates the topic and the stream, if asked to, and starts
 * writing. On Kafka it does not wait for either. */
Status processing_log_begin(Engine *engine, Error *err);
