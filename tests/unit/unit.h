/* unit.h: what every unit test file shares. Each NAME_test.c is a program of its own. */
#pragma once

#include <check.h>
#include <stdint.h>

#include "base/error.h"

/* Defined by the test file. */
Suite *test_suite(void);

/* Fails the test with the error's text unless `call` succeeds. */
#define ASSERT_OK(call, err)                                     \
    do {                                                         \
        if ((call) != STATUS_OK)                                 \
            ck_abort_msg("%s: %s", #call, error_text(err).text); \
    } while (0)

/* Fails the test unless `call` fails with a message or hint that contains `part`. */
#define ASSERT_FAILS(call, err, part) unit_assert_failure((call), (err), (part), __FILE__, __LINE__)

void unit_assert_failure(Status status, const Error *err, const char *part, const char *file,
                         int line);

/* Seeded numbers for property tests: the same seed gives the same run. */
uint64_t unit_random(uint64_t *seed);
