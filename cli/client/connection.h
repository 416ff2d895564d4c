/* connection.h: the flags that say which server to reach and how, for every subcommand that is an
 * HTTP client.
 *
 * Threading: the main thread, since it may ask for a password. */
#pragma once

#include <getopt.h>

#include "base/vector.h"
#include "cli/client/client.h"

#define CONNECTION_DEFAULT_URL "http://127.0.0.1:8088"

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

/* A subcommand's own options, as getopt_long takes them. Their values are below 1024. */
typedef struct OwnOptions {
    const char *letters;
    const struct option *names;
    Status (*take)(void *context, int option, Error *err); /* The value is in optarg. */
    void *context;
} OwnOptions;

/* Reads those, the connection's and --help. The other arguments then start at argv[optind]. */
Status connection_read_options(Connection *connection, int argc, char **argv, OwnOptions own,
                               bool *wants_help, Error *err);

/* Checks the flags, reads the config file, and asks for a password if one is needed. It sends
 * nothing, so a failure is wrong usage. */
Status connection_open(Connection *connection, Client **client, Error *err);

/* Another server, with the credentials and TLS settings that connection_open found. */
Status connection_reach(const Connection *connection, const char *url, Client **client, Error *err);

void connection_free(Connection *connection);
