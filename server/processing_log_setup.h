/* processing_log_setup.h: an engine's processing log, as the ksql.logging.processing settings ask
 * for it. */
#pragma once

#include "server/engine_parts.h"

/* NULL if the settings leave it off. The engine's log must be open. */
ProcessingLog *processing_log_for_engine(Engine *engine);

/* Creates the topic and the stream, if they are asked for and missing. */
Status processing_log_set_up(Engine *engine, Error *err);

/* Once the engine takes statements: sets the log up, and starts writing. On Kafka it does not wait
 * for either. */
Status processing_log_begin(Engine *engine, Error *err);
