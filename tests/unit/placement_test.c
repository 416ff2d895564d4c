/* Standbys are where a model of the range assignor sends tasks when members fail. */
#include "runtime/coordinator/placement.h"
#include "tests/unit/unit.h"

enum {
    MOST_MEMBERS = 7,
    MOST_PARTITIONS = 24,
};

/* `alive` has a bit for each member. */
static size_t model_owner(size_t partition, size_t partition_count, unsigned alive)
{
    size_t left = (size_t)__builtin_popcount(alive);
    size_t dealt = 0;
    for (size_t rank = 0;; rank++) {
        if ((alive >> rank & 1) == 0)
            continue;
        dealt += (partition_count - dealt + left - 1) / left;
        left--;
        if (partition < dealt)
            return rank;
    }
}

static void check_partition(size_t partition, size_t partition_count, size_t member_count,
                            size_t failure_count)
{
    unsigned heirs = 0;
    for (unsigned alive = 1; alive < 1U << member_count; alive++) {
        if ((size_t)__builtin_popcount(alive) + failure_count >= member_count)
            heirs |= 1U << model_owner(partition, partition_count, alive);
    }
    size_t holders = 0;
    for (size_t rank = 0; rank < member_count; rank++) {
        bool holds = placement_may_inherit((LogPlace){rank, member_count}, partition,
                                           partition_count, failure_count);
        if (holds != ((heirs >> rank & 1) != 0))
            ck_abort_msg("member %zu of %zu, partition %zu of %zu, %zu failures", rank,
                         member_count, partition, partition_count, failure_count);
        holders += holds;
    }
    ck_assert_uint_eq(holders, failure_count < member_count ? failure_count + 1 : member_count);
}

START_TEST(the_copies_are_with_exactly_the_members_that_could_inherit)
{
    size_t member_count = (size_t)_i;
    for (size_t count = 1; count <= MOST_PARTITIONS; count++) {
        for (size_t partition = 0; partition < count; partition++) {
            for (size_t failure_count = 0; failure_count <= member_count; failure_count++)
                check_partition(partition, count, member_count, failure_count);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("placement");
    tcase_add_loop_test(tests, the_copies_are_with_exactly_the_members_that_could_inherit, 1,
                        MOST_MEMBERS + 1);
    Suite *suite = suite_create("placement");
    suite_add_tcase(suite, tests);
    return suite;
}
