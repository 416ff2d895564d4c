#include "runtime/task/scout.h"

#include "storage/state/store.h"

enum {
    ROWS_AHEAD = STORE_PREFETCH_STEPS * STORE_PREFETCH_LAG
};

void scout_enter_pack(Scout *scout, const PackReader *pack, const PackLayout *layout, Operator *op)
{
    if (op->ops->anticipate == NULL)
        return;
    if (scout->columns == NULL)
        scout->columns = MEMORY_ARRAY(Value, pack_layout_width(layout));
    scout->reader = *pack;
    scout->layout = layout;
    scout->op = op;
    for (int i = 0; i < ROWS_AHEAD; i++)
        scout_step(scout);
}

void scout_read_entry(Scout *scout)
{
    PackEntry entry;
    Row row;
    Error met_again_by_task;
    arena_reset(&scout->scratch);
    if (pack_read(&scout->reader, scout->layout, &scout->scratch, &entry, scout->columns, &row,
                  &met_again_by_task) != STATUS_OK ||
        (!entry.is_mark && !scout->op->ops->anticipate(scout->op, &row)))
        scout->reader.rest.length = 0;
}

void scout_free(Scout *scout)
{
    free(scout->columns);
    arena_free(&scout->scratch);
}
