/* SPDX-License-Identifier: GPL-2.0-only */
/* cmocka, with the headers that it expects before it. */
#ifndef BLKLAT_TESTS_UNIT_H
#define BLKLAT_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A test that main() does not list would never run. */
#pragma GCC diagnostic error "-Wunused-function"

#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
