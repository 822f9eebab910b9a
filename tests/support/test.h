/* Defining tests and asserting, on top of Check, for C and C++.
 *
 * Each test runs in a process of its own. A file is a Check suite and a test is a case, so
 * CK_RUN_SUITE=file.c or CK_RUN_CASE=name selects some.
 */
#ifndef TESTS_TEST_H
#define TESTS_TEST_H

#include <check.h>

#ifdef __cplusplus
extern "C" {
#endif

void test_register(const TTest *test, int rounds);
[[noreturn]] void test_fail(const char *file, int line, const char *claim);
[[noreturn]] void test_fail_comparing(const char *file, int line, const char *claim, long long left,
                                      long long right);

#ifdef __cplusplus
}
#endif

/* Followed by a body, which runs once for each `index` below `rounds`. */
#define TEST_EACH(name, index, rounds)                                                             \
    static void name##_body(int);                                                                  \
    START_TEST(name)                                                                               \
    {                                                                                              \
        name##_body(_i);                                                                           \
    }                                                                                              \
    __attribute__((constructor)) static void name##_register(void)                                 \
    {                                                                                              \
        test_register(name, (int)(rounds));                                                        \
    }                                                                                              \
    static void name##_body([[maybe_unused]] int(index))

/* Followed by a body. */
#define TEST(name) TEST_EACH(name, unused_index, 1)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A passing ck_assert takes a global mutex, which can hide a race. These do nothing when they
 * pass, so they suit tasks and hot loops too. */
#define REQUIRE(claim) ((claim) ? (void)0 : test_fail(__FILE__, __LINE__, #claim))
#define REQUIRE_OK(call) REQUIRE_COMPARISON(call, ==, 0, #call " succeeds")
#define REQUIRE_EQ(left, right) REQUIRE_COMPARISON(left, ==, right, #left " == " #right)
#define REQUIRE_LE(left, right) REQUIRE_COMPARISON(left, <=, right, #left " <= " #right)
#define REQUIRE_GE(left, right) REQUIRE_COMPARISON(left, >=, right, #left " >= " #right)

#define REQUIRE_COMPARISON(left, relation, right, claim)                                           \
    do {                                                                                           \
        long long left_ = (long long)(left);                                                       \
        long long right_ = (long long)(right);                                                     \
        if (!(left_ relation right_))                                                              \
            test_fail_comparing(__FILE__, __LINE__, claim, left_, right_);                         \
    } while (0)

#if defined(__has_feature)
#define TEST_HAS_FEATURE(feature) __has_feature(feature)
#else
#define TEST_HAS_FEATURE(feature) 0
#endif

#if defined(__SANITIZE_THREAD__) || TEST_HAS_FEATURE(thread_sanitizer)
#define UNDER_TSAN 1
#else
#define UNDER_TSAN 0
#endif

#if UNDER_TSAN || defined(__SANITIZE_ADDRESS__) || TEST_HAS_FEATURE(address_sanitizer)
#define UNDER_SANITIZER 1
#else
#define UNDER_SANITIZER 0
#endif

/* Whether there are fork(), signals, resource limits and /proc. */
#ifdef _WIN32
#define ON_UNIX 0
#else
#define ON_UNIX 1
#endif

#ifndef RUNS_SLOWLY
#define RUNS_SLOWLY UNDER_SANITIZER
#endif

/* A count of repetitions: a tenth of it under a sanitizer, an emulator or line counters. */
#define SCALED(count) (RUNS_SLOWLY ? (count) / 10 : (count))

#endif
