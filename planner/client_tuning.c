#include "planner/client_tuning.h"

#include <inttypes.h>
#include <strings.h>

#include "base/suggest.h"
#include "base/text_number.h"

typedef struct Choices {
    const char *const *names; /* Ends with NULL. */
    const char *text;
} Choices;

static const Choices flags = {(const char *const[]){"false", "true", NULL}, "true or false"};
static const Choices codecs = {(const char *const[]){"none", "gzip", "snappy", "lz4", "zstd", NULL},
                               "'none', 'gzip', 'snappy', 'lz4' or 'zstd'"};

/* The limits keep any mix of them acceptable to librdkafka, a fetch within the memory budget, and
 * a wait well within a transaction's timeout. */
static const struct {
    const char *name;
    const char *other_name; /* The Java client's, or an alias of librdkafka's. */
    ClientRole role;
    int32_t least;
    int32_t most;
    const Choices *choices;
} settings[] = {
    {"fetch.min.bytes", NULL, CLIENT_CONSUMER, 1, 16 << 20, NULL},
    {"fetch.max.bytes", NULL, CLIENT_CONSUMER, 1000000, 100 << 20, NULL},
    {"fetch.wait.max.ms", "fetch.max.wait.ms", CLIENT_CONSUMER, 0, 10000, NULL},
    {"max.partition.fetch.bytes", "fetch.message.max.bytes", CLIENT_CONSUMER, 1, 16 << 20, NULL},
    {"socket.receive.buffer.bytes", "receive.buffer.bytes", CLIENT_CONSUMER, 0, 64 << 20, NULL},
    {"session.timeout.ms", NULL, CLIENT_CONSUMER, 6000, 300000, NULL},
    {"heartbeat.interval.ms", NULL, CLIENT_CONSUMER, 100, 3000, NULL},
    {"check.crcs", NULL, CLIENT_CONSUMER, .choices = &flags},
    {"compression.type", "compression.codec", CLIENT_PRODUCER, .choices = &codecs},
    {"compression.level", NULL, CLIENT_PRODUCER, -1, 12, NULL},
    {"linger.ms", "queue.buffering.max.ms", CLIENT_PRODUCER, 0, 1000, NULL},
    {"batch.size", NULL, CLIENT_PRODUCER, 1, 16 << 20, NULL},
    {"batch.num.messages", NULL, CLIENT_PRODUCER, 1, 1000000, NULL},
    {"socket.send.buffer.bytes", "send.buffer.bytes", CLIENT_PRODUCER, 0, 64 << 20, NULL},
};
_Static_assert(COUNT_OF(settings) == CLIENT_SETTING_COUNT, "a ClientTuning has room for each");

static Status refuse_setting(const char *name, Error *err)
{
    Suggestion suggestion = {.typed = name};
    Buffer names = {0};
    for (size_t i = 0; i < CLIENT_SETTING_COUNT; i++) {
        buffer_append_format(&names, "%s%s", i > 0 ? ", " : "", settings[i].name);
        suggestion_offer(&suggestion, settings[i].name);
    }
    error_fill(err, ERROR_STATEMENT, (Span){0},
               "a statement cannot set '" CLIENT_TUNING_PREFIX "%s'; it can tune only %s", name,
               buffer_text(&names));
    buffer_free(&names);
    error_fill_hint(err, "Remove it. Addresses, credentials and the rest are the server's "
                         "settings.");
    return suggestion_hint(&suggestion, err);
}

static Status read_value(size_t setting, const char *name, const char *text, int64_t *value,
                         Error *err)
{
    const Choices *choices = settings[setting].choices;
    int32_t least = settings[setting].least;
    int32_t most = settings[setting].most;
    if (choices == NULL && text_integer_parse(bytes_of(text), least, most, value))
        return STATUS_OK;
    if (choices == NULL)
        return error_set(err, ERROR_STATEMENT,
                         "'" CLIENT_TUNING_PREFIX "%s' must be an integer from %" PRId32
                         " to %" PRId32,
                         name, least, most);
    for (*value = 0; choices->names[*value] != NULL; ++*value) {
        if (strcasecmp(text, choices->names[*value]) == 0)
            return STATUS_OK;
    }
    return error_set(err, ERROR_STATEMENT, "'" CLIENT_TUNING_PREFIX "%s' must be %s", name,
                     choices->text);
}

Status client_tuning_set(ClientTuning *tuning, const char *name, const char *value, Error *err)
{
    for (size_t i = 0; i < CLIENT_SETTING_COUNT; i++) {
        const char *other_name = settings[i].other_name;
        if (strcasecmp(name, settings[i].name) != 0 &&
            (other_name == NULL || strcasecmp(name, other_name) != 0))
            continue;
        if (tuning->is_set[i])
            return error_set(err, ERROR_STATEMENT,
                             "the property '" CLIENT_TUNING_PREFIX "%s' is given twice",
                             settings[i].name);
        int64_t number;
        TRY(read_value(i, name, value, &number, err));
        tuning->is_set[i] = true;
        tuning->values[i] = (int32_t)number;
        return STATUS_OK;
    }
    return refuse_setting(name, err);
}

const char *client_setting_name(size_t setting)
{
    return settings[setting].name;
}

ClientRole client_setting_role(size_t setting)
{
    return settings[setting].role;
}

const char *client_tuning_value(const ClientTuning *tuning, size_t setting, Arena *arena)
{
    const Choices *choices = settings[setting].choices;
    int32_t value = tuning->values[setting];
    return choices != NULL ? choices->names[value] : arena_format(arena, "%" PRId32, value);
}

bool client_tuning_is_empty(const ClientTuning *tuning)
{
    for (size_t i = 0; i < CLIENT_SETTING_COUNT; i++) {
        if (tuning->is_set[i])
            return false;
    }
    return true;
}

ClientTuning client_tuning_for(const ClientTuning *tuning, ClientRole role)
{
    ClientTuning part = *tuning;
    for (size_t i = 0; i < CLIENT_SETTING_COUNT; i++)
        part.is_set[i] &= settings[i].role == role;
    return part;
}

void client_tuning_inherit(ClientTuning *tuning, const ClientTuning *defaults)
{
    for (size_t i = 0; i < CLIENT_SETTING_COUNT; i++) {
        if (tuning->is_set[i])
            continue;
        tuning->is_set[i] = defaults->is_set[i];
        tuning->values[i] = defaults->values[i];
    }
}
