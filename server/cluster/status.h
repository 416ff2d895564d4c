/* status.h: the document of GET /clusterStatus. */
#pragma once

#include "server/engine.h"

/* *status is NULL if the settings turn it off. It is this server's alone if the request, whose
 * settings these are, was forwarded. Release it with json_object_put. */
Status cluster_status(Engine *engine, const Settings *settings, json_object **status, Error *err);
