/* connection.h: the flags that say which server to reach and how, for every subcommand that is an
 * HTTP client.
 *
 * Threading: the main thread, since it may ask for a password. */
#pragma once

#include <getopt.h>

#include "base/vector.h"
#include "cli/client/client.h"

#define CONNECTION_DEFAULT_URL "http://127.0.0.1:8088"

enum {
    CONNECTION_OPTION_CA_FILE = 1024, /* Above any that a subcommand has of its own. */
    CONNECTION_OPTION_CONFIG_FILE,
};

/* For getopt_long, whose short options must start with ':'. */
#define CONNECTION_SHORT_OPTIONS "u:p:t:"
/* clang-format off */
#define CONNECTION_LONG_OPTIONS                                      \
    {"user", required_argument, NULL, 'u'},                          \
    {"password", required_argument, NULL, 'p'},                      \
    {"token", required_argument, NULL, 't'},                         \
    {"ca-file", required_argument, NULL, CONNECTION_OPTION_CA_FILE}, \
    {"config-file", required_argument, NULL, CONNECTION_OPTION_CONFIG_FILE}
/* clang-format on */

#define CONNECTION_HELP                                                              \
    "  -u, --user NAME       sign in as this user\n"                                 \
    "  -p, --password TEXT   with this password, which other users of the machine\n" \
    "                        can see; else it is $WEIR_PASSWORD, or is asked for\n"  \
    "  -t, --token TEXT      send this bearer token, or else $WEIR_TOKEN, for a\n"   \
    "                        proxy in front of the server\n"                         \
    "      --ca-file FILE    for https, trust these PEM certificates alone\n"        \
    "      --config-file FILE\n"                                                     \
    "                        read ssl.* settings from this .properties file\n"

typedef struct Override {
    const char *name;
    const char *value;
} Override;

/* Start zeroed, and set `url` from the command line. */
typedef struct Connection {
    const char *url; /* NULL for CONNECTION_DEFAULT_URL. */
    const char *config_file;
    ClientCredentials credentials;
    ClientTls tls;
    VECTOR(Override) overrides; /* What else the config file sets. It is for a shell's queries. */
    Arena arena;
} Connection;

/* For the default case of a switch on getopt_long's result: it also reports an unknown option and
 * a missing value. `word` is argv[optind - 1]. */
Status connection_take_option(Connection *connection, int option, const char *word, Error *err);

/* Checks the flags, reads the config file, and asks for a password if one is needed. It sends
 * nothing, so a failure is wrong usage. */
Status connection_open(Connection *connection, Client **client, Error *err);

/* Another server, with the credentials and TLS settings that connection_open found. */
Status connection_reach(const Connection *connection, const char *url, Client **client, Error *err);

void connection_free(Connection *connection);
