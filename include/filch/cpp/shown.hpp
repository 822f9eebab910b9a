/* What dumps and traces show for a callable. Not for direct use. */
#ifndef FILCH_CPP_SHOWN_HPP
#define FILCH_CPP_SHOWN_HPP

#include <filch/task.h>

#include <cstring>
#include <functional>
#include <type_traits>
#include <typeinfo>

namespace filch::impl {

template <class F, class = void>
inline constexpr bool has_one_call_operator = false;
template <class F>
inline constexpr bool has_one_call_operator<F, std::void_t<decltype(&F::operator())>> = true;

/* The code that a pointer to a function or member function begins with. In the Itanium ABI that of
 * a virtual one begins with a small offset instead, and gives null. */
template <class Pointer>
filch_fn code_at(Pointer pointer) noexcept
{
    constexpr uintptr_t lowest_code = 65536;
    uintptr_t address;
    std::memcpy(&address, &pointer, sizeof address);
    return address < lowest_code ? nullptr : reinterpret_cast<filch_fn>(address);
}

/* Where this finds no code, the task is shown as its wrapper, which is one for each type. */
template <class F>
void show(filch_task_options &options, const F &f) noexcept
{
    if constexpr (std::is_function_v<F>)
        options.shown_as = impl::code_at(&f);
    else if constexpr (std::is_pointer_v<F> || std::is_member_function_pointer_v<F>)
        options.shown_as = impl::code_at(f);
    else if constexpr (has_one_call_operator<F>)
        options.shown_as = impl::code_at(&F::operator());
}

/* It does not tell where the code of a lambda is, so that goes by the mangled name of its type. */
template <class Result, class... Args>
void show([[maybe_unused]] filch_task_options &options,
          [[maybe_unused]] const std::function<Result(Args...)> &f) noexcept
{
#ifdef __cpp_rtti
    if (auto *plain = f.template target<Result (*)(Args...)>())
        impl::show(options, *plain);
    else if (!options.name)
        options.name = f.target_type().name();
#endif
}

template <class F>
void show(filch_task_options &options, const std::reference_wrapper<F> &f) noexcept
{
    impl::show(options, f.get());
}

} // namespace filch::impl

#endif
