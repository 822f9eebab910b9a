/* What the tests of the C++ header share. */
#ifndef TESTS_CPP_HELPERS_HPP
#define TESTS_CPP_HELPERS_HPP

#include "support/test.h"
#undef fail /* Check's, which breaks the standard streams */

#include <filch.hpp>

#include <atomic>
#include <memory>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

struct fault {
    int number;
};

/* The number of the fault that `call` throws; 0 if it returns. */
template <class Call>
int fault_of(Call call)
{
    try {
        call();
    } catch (const fault &thrown) {
        return thrown.number;
    }
    return 0;
}

/* The errno value of the system_error that `call` throws; 0 if it returns. */
template <class Call>
int error_of(Call call)
{
    try {
        call();
    } catch (const std::system_error &thrown) {
        return thrown.code().value();
    }
    return 0;
}

class flag {
public:
    void raise() { raised_ = true; }
    bool raised() const { return raised_; }

    void await() const
    {
        while (!raised_)
            std::this_thread::yield();
    }

private:
    std::atomic<bool> raised_{false};
};

inline void await_cancellation()
{
    while (!filch::cancelled())
        std::this_thread::yield();
}

/* Defined out of sight: clang's analyzer loses track of a unique_ptr in a capture, and sees a leak.
 */
std::unique_ptr<int> boxed(int value);

/* Counts its living instances. */
struct counted {
    static inline std::atomic<int> alive{0};
    counted() noexcept { alive++; }
    counted(const counted &) noexcept { alive++; }
    ~counted() { alive--; }
};

#endif
