/* An input is a choice of column, and then a record in the KAFKA format. */
#include "tests/fuzz/fuzz.h"

static const char *const declarations[] = {"s STRING", "y BYTES", "i INT", "l BIGINT", "d DOUBLE"};

void fuzz_input(Bytes input)
{
    Schema columns = fuzz_columns(declarations[fuzz_take_choice(&input, COUNT_OF(declarations))]);
    FormatSpec spec = {.format = &format_kafka, .unwrapped = true};
    fuzz_codec(format_kafka.ops->compile(&spec, columns, NULL, &fuzz_arena), columns, input);
}
