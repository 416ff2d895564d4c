#include "runtime/formats/format.h"

const FormatDef *const *formats_built_in(void)
{
    static const FormatDef *const formats[] = {&format_delimited, &format_json, &format_kafka,
                                               &format_none, NULL};
    return formats;
}
