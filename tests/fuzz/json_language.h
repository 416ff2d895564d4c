/* json_language.h: the fuzz target of a schema language whose schemas are JSON. */
#pragma once

#include "runtime/formats/schema_language.h"

/* An input is a schema, a second schema and a payload, with a zero byte after each schema. The
 * second serves as the reference "other", and as an older version. The payload is also tried as a
 * document. */
void fuzz_json_language(const SchemaLanguage *language, Bytes input);
