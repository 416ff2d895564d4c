#include "tests/unit/unit.h"

#include <string.h>

void unit_assert_failure(Status status, const Error *err, const char *part, const char *file,
                         int line)
{
    ck_assert_msg(status != STATUS_OK, "%s:%d: succeeded, but should fail with \"%s\"", file, line,
                  part);
    ErrorText rendered = error_text(err);
    ck_assert_msg(strstr(rendered.text, part) != NULL, "%s:%d: \"%s\" lacks \"%s\"", file, line,
                  rendered.text, part);
}

/* SplitMix64. */
uint64_t unit_random(uint64_t *seed)
{
    *seed += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = *seed;
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ (mixed >> 31);
}

int main(void)
{
    /* Check's own limit of four seconds is too near for a busy machine. */
    setenv("CK_DEFAULT_TIMEOUT", "120", 0);
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
