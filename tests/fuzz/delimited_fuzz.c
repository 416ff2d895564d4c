/* An input is a choice of columns, a delimiter, and then a record. */
#include "tests/fuzz/fuzz.h"

static const char *const declarations[] = {
    "a STRING, b STRING, c STRING",
    "b BOOLEAN, i INT, l BIGINT, d DOUBLE",
    "y BYTES, n DECIMAL(6, 2), w DECIMAL(40, 10)",
    "day DATE, t TIME, ts TIMESTAMP",
    "s STRING",
    "d DOUBLE",
};

void fuzz_input(Bytes input)
{
    static const char delimiters[] = {',', '\t', ' ', '|', ';', '.', '-', '1', 'e'};
    Schema columns = fuzz_columns(declarations[fuzz_take_choice(&input, COUNT_OF(declarations))]);
    FormatSpec spec = {
        .format = &format_delimited,
        .delimiter = delimiters[fuzz_take_choice(&input, COUNT_OF(delimiters))],
    };
    fuzz_codec(format_delimited.ops->compile(&spec, columns, NULL, &fuzz_arena), columns, input);
}
