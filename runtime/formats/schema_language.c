#include "runtime/formats/schema_language.h"

const SchemaLanguage *const *schema_languages(void)
{
    static const SchemaLanguage *const languages[] = {
        &language_avro,
        &language_json_schema,
        &language_protobuf,
        NULL,
    };
    return languages;
}
