/* ingestion_time.h: TIME_SEMANTICS='ingestion' reads the timestamps that the log itself gives to
 * records, which it does only for a topic that is set to. */
#pragma once

#include "server/statements/execution.h"

/* For the new topic of such a source. */
extern const LogSetting ingestion_time_setting;

/* Refuses such a source if a topic of its exists without that setting. Does nothing for others. */
Status ingestion_time_check(Execution *execution, const Source *source, Error *err);

/* Refuses a new setting for the statement's topic that would take those times from a reader. */
Status ingestion_time_check_change(const Execution *execution, LogSetting setting, Error *err);
