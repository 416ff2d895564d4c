#include "tests/unit/generated_page.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/files.h"
#include "tests/unit/unit.h"

static void save_page(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    ck_assert_int_ge(fputs(text, file), 0);
    ck_assert_int_eq(fclose(file), 0);
}

void assert_page_is(const char *path, const char *text)
{
    if (getenv("WEIR_REWRITE_DOCS") != NULL)
        save_page(path, text);
    Buffer saved = {0};
    Error err;
    ASSERT_OK(files_read_text(path, &saved, &err), &err);
    ck_assert_msg(strcmp(buffer_text(&saved), text) == 0,
                  "%s is out of date; run this test with WEIR_REWRITE_DOCS=1", path);
    buffer_free(&saved);
}
