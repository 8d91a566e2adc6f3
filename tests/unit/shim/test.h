/* cmocka, with the headers that it needs first. */
#ifndef PROF_TESTS_SHIM_TEST_H
#define PROF_TESTS_SHIM_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
