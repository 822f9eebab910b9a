#include <filch.hpp>
#include <iostream>

static long fib(int n)
{
    if (n < 2)
        return n;
    auto [a, b] = filch::join([n] { return fib(n - 1); }, [n] { return fib(n - 2); });
    return a + b;
}

int main()
{
    try {
        filch::pool pool;
        auto product = pool.submit([](int a, int b) { return a * b; }, 5, 3);
        auto report = pool.submit(fib, 30).then([](long n) { return std::to_string(n); });
        std::cout << "5 * 3 = " << product.get() << "\nfib(30) = " << report.get() << '\n';
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
