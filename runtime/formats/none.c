/* The NONE format, for a key or a value with no columns. Whatever the record holds is ignored. */
#include "runtime/formats/format.h"

/* Without columns, the KAFKA format reads and writes nothing too. */
static Codec *compile(const FormatSpec *spec, Schema columns, const bool *needed, Arena *arena)
{
    return format_kafka.ops->compile(spec, columns, needed, arena);
}

static Status check_columns(const FormatSpec *spec, Schema columns, Error *err)
{
    (void)spec;
    if (columns.count == 0)
        return STATUS_OK;
    return error_set(err, ERROR_STATEMENT, "the NONE format cannot carry a column, such as %s",
                     columns.columns[0].name);
}

static const FormatOps ops = {.compile = compile};

const FormatDef format_none = {.name = "NONE", .check_columns = check_columns, .ops = &ops};
