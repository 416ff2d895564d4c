/* check.h: assertions for bugs in weir. They stay on in release builds. Bad input never trips
 * one: it gets an Error. */
#pragma once

#define CHECK(condition) \
    (__builtin_expect(!!(condition), 1) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))

#define UNREACHABLE() check_failed("unreachable code", __FILE__, __LINE__)

_Noreturn void check_failed(const char *condition, const char *file, int line);
