/* confluent.h: a registry that is reached over Confluent's REST API. No message shows a password.
 *
 * Threading: every call, and every operation of the registry, is safe on many threads at once. */
#pragma once

#include "storage/registry/registry.h"

/* Text is copied, and is empty where it is not given. */
typedef struct ConfluentOptions {
    const char *urls;             /* Separated by commas, and tried in turn. */
    const char *user_info;        /* "user:password", in place of what a URL holds. */
    const char *authorities_path; /* PEM certificates to trust, in place of the system's. */
    const char *keystore_path;    /* The client's certificate and key... */
    bool keystore_is_pkcs12;      /* ...in that format, or else in PEM. */
    const char *key_password;
    bool checks_host_name;
    int64_t connect_timeout_ms;
    int64_t timeout_ms; /* For the whole of a request to one URL. */
} ConfluentOptions;

/* Checks the options, failing with ERROR_REQUEST, and does not connect. */
Status confluent_open(const ConfluentOptions *options, Registry **registry, Error *err);

/* Returns at once. Calls under way, and all later ones, fail soon. */
void confluent_begin_shutdown(Registry *registry);
void confluent_close(Registry *registry);
