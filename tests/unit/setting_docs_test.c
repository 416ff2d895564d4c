/* docs/settings.md is written from the tables of settings. To bring it up to date:
 *
 *   WEIR_REWRITE_DOCS=1 build/unit/setting_docs_test */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/setting_table.h"
#include "cli/server/ksqldb_settings.h"
#include "tests/unit/generated_page.h"
#include "tests/unit/unit.h"

static const char introduction[] =
    "# Settings\n\n"
    "<!-- Written by tests/unit/setting_docs_test.c from base/setting_table.c. -->\n\n"
    "A setting can be given in four ways; later ones win:\n\n"
    "1. A `.properties` file, with `--config FILE`. There are examples for\n"
    "   [development](../config/development.properties) and "
    "[production](../config/production.properties).\n"
    "2. The environment. `KSQL_BOOTSTRAP_SERVERS` and `WEIR_BOOTSTRAP_SERVERS` set "
    "`bootstrap.servers`, and\n"
    "   `WEIR_MEMORY_LIMIT` sets `weir.memory.limit`. Write `__` for an underscore in a name.\n"
    "3. `--set NAME=VALUE`, or the options `--bootstrap-servers`, `--listen`, `--data-dir` and "
    "`--queries-file`.\n"
    "4. For the settings of [queries](#queries): `SET`, or a request's `streamsProperties`. A "
    "persistent query\n"
    "   keeps those that it was created with.\n\n"
    "`weir server --show-settings` checks the names and values from the first three, and prints "
    "the outcome.\n"
    "An unknown name is refused, with a suggestion; in the environment it only gets a warning. Any "
    "name may\n"
    "have `ksql.streams.` in front. A size is in bytes, and may end in `k`, `m` or `g`.\n\n"
    "Names that start with `security.`, `sasl.`, `ssl.`, `consumer.` or `producer.` go to "
    "librdkafka and have\n"
    "its names, though [Java's names for SASL and TLS](security.md#kafka) work too. Those that "
    "would break a\n"
    "guarantee, such as `producer.acks=1`, are refused. These are checked only as the server "
    "starts.\n"
    "An insert waits for Kafka for 20 seconds at most, whatever `producer.delivery.timeout.ms` "
    "is.\n";

typedef enum Section {
    SECTION_SERVER,
    SECTION_HTTP,
    SECTION_QUERIES,
    SECTION_PROCESSING_LOG,
    SECTION_REGISTRY,
} Section;

static const char *const headings[] = {
    [SECTION_SERVER] = "The server",
    [SECTION_HTTP] = "HTTP and access",
    [SECTION_QUERIES] = "Queries",
    [SECTION_PROCESSING_LOG] = "The processing log",
    [SECTION_REGISTRY] = "The schema registry",
};

static Section section_of(const SettingDef *def)
{
    static const struct {
        const char *part;
        Section section;
    } signs[] = {
        {"ksql.logging.", SECTION_PROCESSING_LOG},
        {"schema.registry.", SECTION_REGISTRY},
        {"listener", SECTION_HTTP},
        {"weir.http.", SECTION_HTTP},
        {"authentication", SECTION_HTTP},
        {"access.", SECTION_HTTP},
        {"idle.connection", SECTION_HTTP},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(def->name, signs[i].part) != NULL)
            return signs[i].section;
    }
    return def->level == SETTING_LEVEL_QUERY ? SECTION_QUERIES : SECTION_SERVER;
}

static void write_values(Buffer *page, const SettingDef *def)
{
    if (def->kind == SETTING_KIND_BYTES)
        buffer_append_text(page, "A size");
    else if (def->kind == SETTING_KIND_NUMBER && def->maximum >= INT32_MAX)
        buffer_append_format(page, "%" PRId64 " or more", def->minimum);
    else if (def->kind == SETTING_KIND_NUMBER)
        buffer_append_format(page, "%" PRId64 " to %" PRId64, def->minimum, def->maximum);
    else if (def->kind != SETTING_KIND_CHOICE)
        buffer_append_text(page, def->kind == SETTING_KIND_NAME ? "A name" : "Text");
    for (size_t i = 0; def->choices[i] != NULL; i++)
        buffer_append_format(page, def->choices[i][0] != '\0' ? "%s`%s`" : "%s%sempty",
                             i > 0 ? ", " : "", def->choices[i]);
}

static void write_setting(Buffer *page, const SettingDef *def)
{
    buffer_append_format(page, "| `%s`", def->name);
    if (def->alias != NULL)
        buffer_append_format(page, ", or `%s`", def->alias);
    buffer_append_text(page, " | ");
    if (def->initial == NULL)
        buffer_append_text(page, "One for each core");
    else if (def->initial[0] != '\0')
        buffer_append_format(page, "`%s`", def->initial);
    buffer_append_text(page, " | ");
    write_values(page, def);
    buffer_append_format(page, " | %s |\n", def->description);
}

static void write_words(Buffer *page, const char *words)
{
    while (*words != '\0') {
        size_t length = strcspn(words, " ");
        bool is_last = words[length] == '\0';
        buffer_append_format(page, "`%.*s`%s", (int)length, words, is_last ? "" : ", ");
        words += length + !is_last;
    }
}

static void write_ksqldb_settings(Buffer *page, bool are_refused)
{
    for (const KsqldbSettings *group = ksqldb_settings; group->names != NULL; group++) {
        if ((group->remedy != NULL) != are_refused)
            continue;
        buffer_append_text(page, "| ");
        write_words(page, group->names);
        if (group->harmless_values != NULL) {
            buffer_append_text(page, ", unless one of ");
            write_words(page, group->harmless_values);
        }
        buffer_append_format(page, " | %s |", group->reason);
        if (are_refused)
            buffer_append_format(page, " %s |", group->remedy);
        buffer_append_byte(page, '\n');
    }
}

START_TEST(the_page_matches_the_tables)
{
    Buffer page = {0};
    buffer_append_text(&page, introduction);
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        buffer_append_format(
            &page, "\n## %s\n\n| Setting | Default | Takes | Meaning |\n|---|---|---|---|\n",
            headings[i]);
        for (SettingId id = 0; id < SETTING_COUNT; id++) {
            if (section_of(&setting_table[id]) == i)
                write_setting(&page, &setting_table[id]);
        }
    }
    buffer_append_text(&page, "\n## ksqlDB's other settings\n\n"
                              "Unless they are empty, these stop the server from starting. `*` "
                              "stands for any text.\n\n"
                              "| Settings | Why | Instead |\n|---|---|---|\n");
    write_ksqldb_settings(&page, true);
    buffer_append_text(&page, "\nThese have no effect, and the server says so as it starts. So do "
                              "those that [clients send](api.md#statements).\n\n"
                              "| Settings | Why |\n|---|---|\n");
    write_ksqldb_settings(&page, false);
    assert_page_is("docs/settings.md", buffer_text(&page));
    buffer_free(&page);
}
END_TEST

/* If one did, a misspelling of weir's setting could pass for ksqlDB's. */
START_TEST(no_pattern_of_ksqldb_covers_a_setting_of_weir)
{
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *name = setting_bare_name(setting_name(id));
        ck_assert_msg(ksqldb_settings_find(name) == NULL, "%s is in both tables", name);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("setting docs");
    TCase *tests = tcase_create("page");
    tcase_add_test(tests, the_page_matches_the_tables);
    tcase_add_test(tests, no_pattern_of_ksqldb_covers_a_setting_of_weir);
    suite_add_tcase(suite, tests);
    return suite;
}
