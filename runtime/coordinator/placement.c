#include "runtime/coordinator/placement.h"

static size_t owner_rank(size_t partition, size_t partition_count, size_t member_count)
{
    size_t share = partition_count / member_count;
    size_t favoured_count = partition_count % member_count;
    size_t favoured_end = favoured_count * (share + 1);
    if (partition < favoured_end)
        return partition / (share + 1);
    return favoured_count + (partition - favoured_end) / share;
}

/* The heir has a known rank among the survivors. Its rank now is higher by the number of those
 * before it that are to fail. */
bool placement_may_inherit(LogPlace place, size_t partition, size_t partition_count,
                           size_t failure_count)
{
    if (failure_count >= place.member_count)
        return true;
    size_t heir = owner_rank(partition, partition_count, place.member_count - failure_count);
    return place.rank >= heir && place.rank <= heir + failure_count;
}
