#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/json_language.h"

void fuzz_input(Bytes input)
{
    fuzz_json_language(&language_avro, input);
}
