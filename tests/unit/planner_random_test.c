/* Puts clauses together at random. The fixture checks each plan against plan.h, and each refusal
 * for a position; here the resolved statement must give the same plan again. */
#include "tests/unit/planner_fixture.h"

enum {
    SEED_COUNT = 8,
    QUERIES_PER_SEED = 100,
};

#define PICK(seed, choices) ((choices)[unit_random(seed) % COUNT_OF(choices)])

/* A FROM clause, and an expression that selects the key it leaves. */
static const struct {
    const char *sql;
    const char *key;
    const char *other;
} origins[] = {
    {"clicks c", "c.id", "c.rowoffset"},
    {"clicks c JOIN people p ON c.id = p.id", "p.id", "name"},
    {"clicks c LEFT JOIN people p ON p.id = visitor + 1", "p.id", "p.rowtime"},
    {"clicks c JOIN badges ON holder = c.id LEFT JOIN people p ON holder = p.id", "c.id", "badge"},
    {"clicks c JOIN people p ON visitor = p.id JOIN cities ON city = code", "city", "title"},
};
static const char *const scalars[] = {"c.id",        "page",      "visitor", "ms + visitor",
                                      "UCASE(page)", "c.rowtime", "tags[1]"};
static const char *const aggregates[] = {"COUNT(*)", "SUM(ms)", "MAX(c.rowtime) - MIN(visitor)",
                                         "COUNT(page)"};
static const char *const filters[] = {"", "", "WHERE ms > 1", "WHERE page LIKE 'a%' OR c.id = 2"};
static const char *const windows[] = {"", "WINDOW TUMBLING (SIZE 1 SECOND)",
                                      "WINDOW HOPPING (SIZE 3 HOURS, ADVANCE BY 1 HOUR)"};
static const char *const havings[] = {"", "HAVING AVG(visitor) > 1", "HAVING COUNT(*) > 2"};
static const char *const extras[] = {"EXPLODE(tags)", "LCASE(EXPLODE(SPLIT(page, '/')))", "ms * 2",
                                     "STRUCT(a := ms, b := page)->*"};

static const char *random_select(uint64_t *seed, bool grouped)
{
    Arena *arena = &planning.arena;
    size_t origin = unit_random(seed) % COUNT_OF(origins);
    const char *from = origins[origin].sql;
    const char *other = origins[origin].other;
    const char *filter = PICK(seed, filters);
    const char *key = PICK(seed, scalars);
    if (unit_random(seed) % 3 == 0)
        key = arena_format(arena, "%s, %s", other, key);
    if (grouped) {
        const char *aggregate = PICK(seed, aggregates);
        const char *window = PICK(seed, windows);
        return arena_format(arena, "SELECT %s, %s FROM %s %s %s GROUP BY %s %s", aggregate, key,
                            from, window, filter, key, PICK(seed, havings));
    }
    const char *extra = PICK(seed, extras);
    bool star = unit_random(seed) % 2 == 0;
    if (unit_random(seed) % 2 == 0)
        return arena_format(arena, "SELECT %s, %s FROM %s %s PARTITION BY %s", extra,
                            star ? "*" : key, from, filter, key);
    const char *listed = arena_format(arena, "%s AS other, %s", other, origins[origin].key);
    return arena_format(arena, "SELECT %s, %s FROM %s %s", star ? "*" : listed, extra, from,
                        filter);
}

/* Returns false for the refusal that the generator does not avoid: a pseudocolumn's name. */
static bool check_persistent(const char *select, bool grouped)
{
    Planner original = planning.planner;
    const char *sql = arena_format(&planning.arena, "CREATE %s o WITH (key_format='JSON') AS %s;",
                                   grouped ? "TABLE" : "STREAM", select);
    if (planning_try(sql) != STATUS_OK) {
        ck_assert_msg(strstr(planning.err.message, "reserved") != NULL, "%s: %s", sql,
                      planning.err.message);
        return false;
    }
    const char *steps = plan_steps_text(planning.plan);
    const char *resolved = planning.resolved_sql;
    planning.planner.describe_topic = NULL;
    planning.planner.default_key_format = "DELIMITED";
    planning.planner.sink_topic_prefix = "other-";
    ck_assert_str_eq(plan_steps_text(planning_plan(resolved)), steps);
    ck_assert_str_eq(planning.resolved_sql, resolved);
    planning.planner = original;
    return true;
}

START_TEST(any_mix_of_clauses_gives_a_sound_plan_that_can_be_made_again)
{
    uint64_t seed = (uint64_t)_i + 1;
    int accepted = 0;
    for (int i = 0; i < QUERIES_PER_SEED; i++) {
        bool grouped = unit_random(&seed) % 2 == 0;
        const char *select = random_select(&seed, grouped);
        planning_plan(arena_format(&planning.arena, "%s EMIT CHANGES;", select));
        accepted += check_persistent(select, grouped);
    }
    ck_assert_int_gt(accepted, QUERIES_PER_SEED / 2);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("random queries");
    tcase_add_checked_fixture(tests, planning_setup, planning_teardown);
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, any_mix_of_clauses_gives_a_sound_plan_that_can_be_made_again, 0,
                        SEED_COUNT);
    Suite *suite = suite_create("planner_random");
    suite_add_tcase(suite, tests);
    return suite;
}
