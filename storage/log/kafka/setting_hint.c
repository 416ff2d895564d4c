#include "storage/log/kafka/setting_hint.h"

#include <librdkafka/rdkafka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "base/suggest.h"

static const char *const java_names[] = {
    "sasl.jaas.config",        "ssl.truststore.location",        "ssl.truststore.type",
    "ssl.truststore.password", "ssl.truststore.certificates",    "ssl.keystore.type",
    "ssl.keystore.key",        "ssl.keystore.certificate.chain",
};

/* librdkafka lists its settings only as a Markdown table, with a name at the start of each row. */
static char *librdkafka_table(void)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    CHECK(stream != NULL);
    rd_kafka_conf_properties_show(stream);
    CHECK(fclose(stream) == 0);
    return text;
}

Status setting_hint_for_unknown(const char *name, Error *err)
{
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(java_names); i++)
        suggestion_offer(&suggestion, java_names[i]);
    char *table = librdkafka_table();
    for (char *rest = table; rest != NULL;) {
        char *row = strsep(&rest, "\n");
        suggestion_offer(&suggestion, strsep(&row, " "));
    }
    if (suggestion.best != NULL && suggestion.distance > 0)
        error_fill_hint(err, "Did you mean %s?", suggestion.best);
    else
        error_fill_hint(err, "Client settings have librdkafka's names, which differ from Java's in "
                             "places.");
    free(table);
    return STATUS_ERROR;
}
