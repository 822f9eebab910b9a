/* The floating-point mode as one word. */
#include "platform/float_mode.h"
#include "support/test.h"

#include <fenv.h>
#include <float.h>

static volatile double one = 1, three = 3;
static volatile long double long_one = 1, long_result;

static const int roundings[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

TEST_EACH(rounding_is_read_and_set, i, COUNT_OF(roundings))
{
    REQUIRE_EQ(float_mode(), 0);
    REQUIRE_OK(fesetround(roundings[i]));
    volatile double third = one / three;
    volatile long double long_third = long_one / 3;
    uint32_t mode = float_mode();
    REQUIRE(mode != 0);

    float_mode_reset(0);
    REQUIRE_EQ(fegetround(), FE_TONEAREST);
    float_mode_reset(mode);
    REQUIRE_EQ(fegetround(), roundings[i]);
    volatile double again = one / three;
    long_result = long_one / 3;
    REQUIRE(again == third && long_result == long_third);
    float_mode_reset(0);
}

TEST(flags_are_no_part_of_the_mode_and_come_back_with_the_state)
{
    feraiseexcept(FE_DIVBYZERO | FE_OVERFLOW);
    REQUIRE_EQ(float_mode(), 0);
    struct float_state state;
    float_state_save(&state);
    float_mode_reset(0);
    float_state_load(&state);
    REQUIRE_EQ(fetestexcept(FE_DIVBYZERO | FE_OVERFLOW | FE_INVALID), FE_DIVBYZERO | FE_OVERFLOW);
}

#ifdef __x86_64__
TEST(flushing_to_zero_is_read_and_set)
{
    static volatile double smallest_normal = DBL_MIN;
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
    uint32_t mode = float_mode();
    float_mode_reset(0);
    volatile double kept = smallest_normal / three;
    float_mode_reset(mode);
    volatile double flushed = smallest_normal / three;
    float_mode_reset(0);
    REQUIRE(kept > 0 && flushed == 0);
}
#endif

#if defined(__x86_64__) && defined(__GLIBC__)
TEST(old_flag_does_not_spring_a_new_trap)
{
    feenableexcept(FE_DIVBYZERO);
    uint32_t trapping = float_mode();
    float_mode_reset(0);
    long_result = long_one / (long_one - 1);

    float_mode_reset(trapping);
    long_result = long_one + 1;
    REQUIRE_EQ(fegetexcept(), FE_DIVBYZERO);
    REQUIRE(fetestexcept(FE_DIVBYZERO));
}
#endif
