/* key_store.h: checks the files and types that Java's ssl.* settings name. An error for a format
 * that OpenSSL cannot read gives the command that converts it. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* For ssl.truststore.location, which must be PEM. */
Status key_store_check_authorities(const char *path, Error *err);

/* For ssl.keystore.location, which must be PEM or PKCS12. */
Status key_store_check_identity(const char *path, bool *is_pkcs12, Error *err);

/* For ssl.truststore.type and ssl.keystore.type. */
Status key_store_check_type(const char *type, Error *err);
