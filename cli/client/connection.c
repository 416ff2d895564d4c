#include "cli/client/connection.h"

#include <strings.h>

#include "base/key_store.h"
#include "base/properties.h"
#include "base/suggest.h"
#include "cli/secret_prompt.h"

enum {
    OPTION_CA_FILE = 1024,
    OPTION_CONFIG_FILE,
};

static const struct option shared_names[] = {
    {"user", required_argument, NULL, 'u'},
    {"password", required_argument, NULL, 'p'},
    {"token", required_argument, NULL, 't'},
    {"ca-file", required_argument, NULL, OPTION_CA_FILE},
    {"config-file", required_argument, NULL, OPTION_CONFIG_FILE},
    {"help", no_argument, NULL, 'h'},
    {0},
};

typedef enum TlsSetting {
    TLS_TRUSTSTORE,
    TLS_TRUSTSTORE_TYPE,
    TLS_TRUSTSTORE_PASSWORD,
    TLS_KEYSTORE,
    TLS_KEYSTORE_TYPE,
    TLS_KEYSTORE_PASSWORD,
    TLS_KEY_PASSWORD,
    TLS_IDENTIFICATION,
    TLS_ALPN,
} TlsSetting;

static const char *const tls_names[] = {
    [TLS_TRUSTSTORE] = "ssl.truststore.location",
    [TLS_TRUSTSTORE_TYPE] = "ssl.truststore.type",
    [TLS_TRUSTSTORE_PASSWORD] = "ssl.truststore.password",
    [TLS_KEYSTORE] = "ssl.keystore.location",
    [TLS_KEYSTORE_TYPE] = "ssl.keystore.type",
    [TLS_KEYSTORE_PASSWORD] = "ssl.keystore.password",
    [TLS_KEY_PASSWORD] = "ssl.key.password",
    [TLS_IDENTIFICATION] = "ssl.endpoint.identification.algorithm",
    [TLS_ALPN] = "ssl.alpn",
};

/* From here on, ps does not show it. */
static const char *take_secret(Connection *connection, char *argument)
{
    const char *secret = arena_copy_text(&connection->arena, argument);
    explicit_bzero(argument, strlen(argument));
    return secret;
}

static Status take_option(Connection *connection, int option, const char *word, OwnOptions own,
                          Error *err)
{
    switch (option) {
    case 'u':
        connection->credentials.user = optarg;
        return STATUS_OK;
    case 'p':
        connection->credentials.password = take_secret(connection, optarg);
        return STATUS_OK;
    case 't':
        connection->credentials.token = take_secret(connection, optarg);
        return STATUS_OK;
    case OPTION_CA_FILE:
        connection->tls.authorities_path = optarg;
        return STATUS_OK;
    case OPTION_CONFIG_FILE:
        connection->config_file = optarg;
        return STATUS_OK;
    case ':':
        return error_set(err, ERROR_REQUEST, "%s needs a value", word);
    case '?':
        if (strncmp(word, "--", 2) != 0 || (optopt != 0 && strchr(word, '=') == NULL))
            return error_set(err, ERROR_REQUEST, "unknown option -%c", optopt);
        /* What follows the name may be a secret. */
        return error_set(err, ERROR_REQUEST,
                         optopt != 0 ? "%.*s takes no value" : "unknown option %.*s",
                         (int)strcspn(word, "="), word);
    default:
        return own.take(own.context, option, err);
    }
}

Status connection_read_options(Connection *connection, int argc, char **argv, OwnOptions own,
                               bool *wants_help, Error *err)
{
    VECTOR(struct option) names = {0};
    for (const struct option *name = own.names; name->name != NULL; name++)
        VECTOR_PUSH_IN(&connection->arena, &names, *name);
    for (size_t i = 0; i < COUNT_OF(shared_names); i++)
        VECTOR_PUSH_IN(&connection->arena, &names, shared_names[i]);
    const char *letters = arena_format(&connection->arena, ":u:p:t:h%s", own.letters);
    optind = 0;
    for (int option; (option = getopt_long(argc, argv, letters, names.items, NULL)) != -1;) {
        if (option == 'h')
            *wants_help = true;
        else
            TRY(take_option(connection, option, argv[optind - 1], own, err));
    }
    return STATUS_OK;
}

static Status choose(const char *value, const char *usual, const char *other, bool *is_other,
                     Error *err)
{
    *is_other = strcasecmp(value, other) == 0;
    if (*is_other || strcasecmp(value, usual) == 0)
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST, "the value must be '%s' or '%s'", usual, other);
}

static Status take_tls_setting(ClientTls *tls, TlsSetting setting, const char *value, Error *err)
{
    switch (setting) {
    case TLS_TRUSTSTORE:
        if (tls->authorities_path != NULL) /* --ca-file comes first. */
            return STATUS_OK;
        tls->authorities_path = value;
        return key_store_check_authorities(value, err);
    case TLS_KEYSTORE:
        tls->keystore_path = value;
        return key_store_check_identity(value, &tls->keystore_is_pkcs12, err);
    case TLS_TRUSTSTORE_TYPE:
    case TLS_KEYSTORE_TYPE:
        return key_store_check_type(value, err);
    case TLS_KEYSTORE_PASSWORD:
        tls->keystore_password = value;
        return STATUS_OK;
    case TLS_KEY_PASSWORD:
        tls->key_password = value;
        return STATUS_OK;
    case TLS_IDENTIFICATION:
        return choose(value, "https", "", &tls->skips_host_name, err);
    case TLS_ALPN:
        return choose(value, "true", "false", &tls->skips_alpn, err);
    default: /* PEM certificates have no password. */
        return STATUS_OK;
    }
}

static Status take_property(void *context, const char *name, const char *value, Error *err)
{
    Connection *connection = context;
    Arena *arena = &connection->arena;
    value = arena_copy_text(arena, value);
    if (strncmp(name, "ssl.", strlen("ssl.")) != 0) {
        VECTOR_PUSH_IN(arena, &connection->overrides,
                       (Override){arena_copy_text(arena, name), value});
        return STATUS_OK;
    }
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(tls_names); i++) {
        if (strcmp(name, tls_names[i]) == 0)
            return take_tls_setting(&connection->tls, (TlsSetting)i, value, err);
        suggestion_offer(&suggestion, tls_names[i]);
    }
    error_fill(err, ERROR_REQUEST, (Span){0}, "a client has no setting %s", name);
    error_fill_hint(err, "Remove it.");
    return suggestion_hint(&suggestion, err);
}

static Status find_password(Connection *connection, Error *err)
{
    ClientCredentials *credentials = &connection->credentials;
    if (credentials->password == NULL || credentials->password[0] == '\0')
        credentials->password = getenv("WEIR_PASSWORD");
    if (credentials->password != NULL)
        return STATUS_OK;
    Buffer typed = {0};
    if (secret_prompt("Password: ", &typed, err) != STATUS_OK)
        return error_hint(err, "Set WEIR_PASSWORD.");
    credentials->password = arena_copy_text(&connection->arena, buffer_text(&typed));
    explicit_bzero(typed.data, typed.length);
    buffer_free(&typed);
    return STATUS_OK;
}

static Status find_credentials(Connection *connection, Error *err)
{
    ClientCredentials *credentials = &connection->credentials;
    if (credentials->user != NULL && credentials->token != NULL)
        return error_set(err, ERROR_REQUEST, "give --user or --token, not both");
    if (credentials->user != NULL)
        return find_password(connection, err);
    if (credentials->password != NULL && credentials->password[0] != '\0')
        return error_set(err, ERROR_REQUEST, "--password needs --user");
    if (credentials->token == NULL)
        credentials->token = getenv("WEIR_TOKEN");
    for (const char *at = credentials->token; at != NULL && *at != '\0'; at++) {
        if (*at <= ' ' || *at > '~')
            return error_set(err, ERROR_REQUEST, "a token is printable ASCII, with no spaces");
    }
    return STATUS_OK;
}

Status connection_open(Connection *connection, Client **client, Error *err)
{
    const char *url = connection->url != NULL ? connection->url : CONNECTION_DEFAULT_URL;
    if (connection->tls.authorities_path != NULL &&
        strncasecmp(url, "https://", strlen("https://")) != 0)
        return error_set(err, ERROR_REQUEST, "--ca-file needs a URL that starts with https://");
    if (connection->config_file != NULL)
        TRY(properties_read_file(connection->config_file, take_property, connection, err));
    TRY(find_credentials(connection, err));
    return connection_reach(connection, url, client, err);
}

Status connection_reach(const Connection *connection, const char *url, Client **client, Error *err)
{
    TRY(client_open(url, client, err));
    client_set_tls(*client, &connection->tls);
    client_set_credentials(*client, &connection->credentials);
    return STATUS_OK;
}

void connection_free(Connection *connection)
{
    arena_free(&connection->arena);
}
