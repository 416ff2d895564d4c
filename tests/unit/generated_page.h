/* generated_page.h: holds a page of the manual to the table that it is written from. */
#pragma once

/* Fails the test unless the file has that text. With WEIR_REWRITE_DOCS set, writes it first. */
void assert_page_is(const char *path, const char *text);
