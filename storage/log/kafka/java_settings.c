#include "storage/log/kafka/java_settings.h"

#include <strings.h>

#include "base/buffer.h"
#include "base/key_store.h"
#include "base/vector.h"

#define BLANKS " \t\r\n"
#define PEM_DASHES "-----"

typedef struct Translation {
    Arena *arena;
    const char *scope; /* "consumer.", "producer." or "", of the setting in hand. */
    VECTOR(LogSetting) settings;
} Translation;

static void put(Translation *translation, const char *name, const char *value)
{
    Arena *arena = translation->arena;
    LogSetting setting = {arena_format(arena, "%s%s", translation->scope, name),
                          arena_copy_text(arena, value)};
    VECTOR_PUSH_IN(arena, &translation->settings, setting);
}

/* A word, or text in either kind of quotes. NULL if there is neither. */
static const char *read_jaas_word(const char **at, Arena *arena)
{
    *at += strspn(*at, BLANKS);
    char quote = **at;
    if (quote != '"' && quote != '\'') {
        Bytes word = {*at, strcspn(*at, BLANKS "=;\"'")};
        *at += word.length;
        return word.length > 0 ? arena_copy_bytes(arena, word).data : NULL;
    }
    char *text = arena_allocate_zeroed(arena, strlen(*at), 1);
    char *end = text;
    for ((*at)++; **at != quote; (*at)++) {
        *at += **at == '\\';
        if (**at == '\0')
            return NULL;
        *end++ = **at;
    }
    (*at)++;
    return text;
}

static bool take_mark(const char **at, char mark)
{
    *at += strspn(*at, BLANKS);
    bool is_there = **at == mark;
    *at += is_there;
    return is_there;
}

static bool takes_password(const char *module)
{
    const char *dot = strrchr(module, '.');
    const char *name = dot != NULL ? dot + 1 : module;
    return strcmp(name, "PlainLoginModule") == 0 || strcmp(name, "ScramLoginModule") == 0;
}

static Status refuse_jaas(Error *err)
{
    error_fill(err, ERROR_REQUEST, (Span){0},
               "it must be one login module, with a username and a password and no other option");
    return error_hint(err, "Write org.apache.kafka.common.security.plain.PlainLoginModule required "
                           "username=\"...\" password=\"...\";");
}

static Status translate_jaas(Translation *translation, const char *at, Error *err)
{
    const char *module = read_jaas_word(&at, translation->arena);
    if (module == NULL || read_jaas_word(&at, translation->arena) == NULL)
        return refuse_jaas(err);
    if (!takes_password(module)) {
        error_fill(err, ERROR_REQUEST, (Span){0},
                   "weir reads only PlainLoginModule and ScramLoginModule");
        return error_hint(err, "For Kerberos or OAuth, use librdkafka's sasl.kerberos.* or "
                               "sasl.oauthbearer.* settings.");
    }
    const char *username = NULL;
    const char *password = NULL;
    while (!take_mark(&at, ';')) {
        const char *name = read_jaas_word(&at, translation->arena);
        const char *value = take_mark(&at, '=') ? read_jaas_word(&at, translation->arena) : NULL;
        if (name == NULL || value == NULL)
            return refuse_jaas(err);
        if (strcmp(name, "username") == 0)
            username = value;
        else if (strcmp(name, "password") == 0)
            password = value;
        else
            return refuse_jaas(err);
    }
    if (username == NULL || password == NULL || at[strspn(at, BLANKS)] != '\0')
        return refuse_jaas(err);
    put(translation, "sasl.username", username);
    put(translation, "sasl.password", password);
    return STATUS_OK;
}

static Status translate_truststore(Translation *translation, const char *path, Error *err)
{
    TRY(key_store_check_authorities(path, err));
    put(translation, "ssl.ca.location", path);
    return STATUS_OK;
}

static Status translate_keystore(Translation *translation, const char *path, Error *err)
{
    bool is_pkcs12 = false;
    TRY(key_store_check_identity(path, &is_pkcs12, err));
    if (is_pkcs12) {
        put(translation, "ssl.keystore.location", path);
    } else {
        put(translation, "ssl.certificate.location", path);
        put(translation, "ssl.key.location", path);
    }
    return STATUS_OK;
}

/* In a .properties file PEM text loses its line breaks, which Java forgives and OpenSSL does not.
 */
static void put_pem(Translation *translation, const char *name, const char *text)
{
    Buffer pem = {0};
    while (*(text += strspn(text, BLANKS)) != '\0') {
        size_t length = strcspn(text, BLANKS "-");
        if (length == 0) {
            const char *end = strstr(text + strspn(text, "-"), PEM_DASHES);
            length = end != NULL ? (size_t)(end - text) + strlen(PEM_DASHES) : strlen(text);
        }
        buffer_append(&pem, text, length);
        buffer_append_byte(&pem, '\n');
        text += length;
    }
    put(translation, name, buffer_text(&pem));
    buffer_free(&pem);
}

static Status translate(Translation *translation, const char *name, const char *value, Error *err)
{
    if (strcmp(name, "sasl.jaas.config") == 0)
        return translate_jaas(translation, value, err);
    if (strcmp(name, "ssl.truststore.location") == 0)
        return translate_truststore(translation, value, err);
    if (strcmp(name, "ssl.keystore.location") == 0)
        return translate_keystore(translation, value, err);
    if (strcmp(name, "ssl.truststore.type") == 0 || strcmp(name, "ssl.keystore.type") == 0)
        return key_store_check_type(value, err);

    if (strcmp(name, "ssl.truststore.certificates") == 0)
        put_pem(translation, "ssl.ca.pem", value);
    else if (strcmp(name, "ssl.keystore.certificate.chain") == 0)
        put_pem(translation, "ssl.certificate.pem", value);
    else if (strcmp(name, "ssl.keystore.key") == 0)
        put_pem(translation, "ssl.key.pem", value);
    else if (strcmp(name, "ssl.endpoint.identification.algorithm") == 0 && value[0] == '\0')
        put(translation, name, "none");
    else if (strcmp(name, "ssl.truststore.password") != 0) /* PEM certificates have none. */
        put(translation, name, value);
    return STATUS_OK;
}

static const char *scope_of(const char *name)
{
    static const char *const scopes[] = {"consumer.", "producer."};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        if (strncmp(name, scopes[i], strlen(scopes[i])) == 0)
            return scopes[i];
    }
    return "";
}

Status java_settings_translate(KafkaLogOptions *options, Arena *arena, Error *err)
{
    Translation translation = {arena};
    /* Those for one kind of client go last, so that they win. */
    for (int is_scoped = 0; is_scoped <= 1; is_scoped++) {
        for (size_t i = 0; i < options->client_setting_count; i++) {
            LogSetting given = options->client_settings[i];
            translation.scope = scope_of(given.name);
            const char *name = given.name + strlen(translation.scope);
            if ((name != given.name) == is_scoped &&
                translate(&translation, name, given.value, err) != STATUS_OK)
                return error_wrap(err, "%s", given.name);
        }
    }
    options->client_settings = translation.settings.items;
    options->client_setting_count = translation.settings.count;
    return STATUS_OK;
}
