#include "runtime/formats/format.h"

#include <pthread.h>

#include "base/check.h"
#include "runtime/formats/schema_language.h"

enum {
    MOST_LANGUAGES = 3
};

static const FormatDef *const unframed[] = {&format_delimited, &format_json, &format_kafka,
                                            &format_none, &format_protobuf_nosr};
static FormatDef framed[MOST_LANGUAGES];
static const FormatDef *formats[COUNT_OF(unframed) + MOST_LANGUAGES + 1];

static void list_formats(void)
{
    for (size_t i = 0; i < COUNT_OF(unframed); i++)
        formats[i] = unframed[i];
    for (size_t i = 0; schema_languages()[i] != NULL; i++) {
        CHECK(i < MOST_LANGUAGES);
        const SchemaLanguage *language = schema_languages()[i];
        framed[i] = (FormatDef){
            .name = language->format_name,
            .can_wrap = true,
            .can_unwrap = language->can_unwrap,
            .has_nullable_representation = language->has_nullable_representation,
            .check_columns = language->check_columns,
            .language = language,
        };
        formats[COUNT_OF(unframed) + i] = &framed[i];
    }
}

const FormatDef *const *formats_built_in(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    CHECK(pthread_once(&once, list_formats) == 0);
    return formats;
}
