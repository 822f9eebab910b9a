/* What the macros of filch/typed.h expand to. Not for direct use.
 *
 * They only move arguments and results in and out of slots. A task becomes a function that carries
 * the fork stack and its head as two hidden arguments, so that neither is loaded per fork.
 */
#ifndef FILCH_IMPL_TYPED_H
#define FILCH_IMPL_TYPED_H

#include <filch/impl/fork_stack.h>

/* What a task's body knows. The body is always inlined, so none of this is ever in memory. */
typedef struct {
    filch_impl_stack *stack;
    filch_impl_slot *head;
    filch_impl_slot *base;   /* the head when the task began */
    filch_impl_thunk task;   /* says which task this is */
    void (*next_copy)(void); /* where its first calls to itself go */
    int own_calls;           /* how many it has made */
} filch_impl_cursor;

#define FILCH_IMPL_CURSOR filch_impl_cursor_

FILCH_IMPL_INLINE void filch_impl_require(bool holds, const char *task, const char *mistake)
{
#ifdef NDEBUG
    (void)holds, (void)task, (void)mistake;
#else
    if (!holds)
        filch_impl_v1_misuse(task, mistake);
#endif
}

/* Moves the cursor down to the newest fork; true if the caller is to run it. */
FILCH_IMPL_INLINE bool filch_impl_unfork(filch_impl_cursor *cursor, filch_impl_thunk thunk,
                                         const char *task)
{
    filch_impl_require(cursor->head != cursor->base, task, "is joined, but no fork is left");
    cursor->head--;
    filch_impl_require(cursor->head->thunk == thunk, task,
                       "is joined, but the newest fork is of another task");
    return filch_impl_pop(cursor->stack, cursor->head);
}

/* Counts a call. True for the first two that a task makes to itself, unless a loop hides which they
 * are; any more would multiply the code with each copy. */
FILCH_IMPL_INLINE bool filch_impl_calls_copy(filch_impl_cursor *cursor, filch_impl_thunk callee)
{
    if (callee != cursor->task)
        return false;
    int earlier = cursor->own_calls;
    cursor->own_calls += earlier < 2;
    return __builtin_constant_p(earlier) && earlier < 2;
}

/* clang-format off */
#ifdef __cplusplus
#define FILCH_IMPL_STATIC_ASSERT static_assert
#define FILCH_IMPL_IS_BYTES(type) __is_trivially_copyable(type)
extern "C++" template <class T> T filch_impl_passed(T);
#define FILCH_IMPL_AS_PASSED(type) decltype(filch_impl_passed(*(__typeof__(type) *)0))
#else
#define FILCH_IMPL_STATIC_ASSERT _Static_assert
#define FILCH_IMPL_IS_BYTES(type) 1
/* The type that a parameter really has: for an array, a pointer. */
#define FILCH_IMPL_AS_PASSED(type) __typeof__(((void)0, *(__typeof__(type) *)0))
#endif

#define FILCH_IMPL_PASTE_(a, b) a##b
#define FILCH_IMPL_PASTE(a, b) FILCH_IMPL_PASTE_(a, b)
#define FILCH_IMPL_TEXT_(name) #name
#define FILCH_IMPL_TEXT(name) FILCH_IMPL_TEXT_(name)
#define FILCH_IMPL_NAME(part, name) FILCH_IMPL_PASTE(filch_task_##part##_, name)
#define FILCH_IMPL_FIRST_(first, ...) first
#define FILCH_IMPL_FIRST(...) FILCH_IMPL_FIRST_(__VA_ARGS__, ~)
#define FILCH_IMPL_SECOND_(first, second, ...) second
#define FILCH_IMPL_SECOND(...) FILCH_IMPL_SECOND_(__VA_ARGS__, ~)

/* FILCH_IMPL_EACH(m, name, (type, a), (type, b)) is m(type, a) m(type, b). */
#define FILCH_IMPL_COUNT_(name, a, b, c, d, e, f, g, h, i, count, ...) count
#define FILCH_IMPL_EACH(m, ...) FILCH_IMPL_PASTE(FILCH_IMPL_EACH_, FILCH_IMPL_COUNT_(__VA_ARGS__, \
    at_most_eight_parameters, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~))(m, __VA_ARGS__)
#define FILCH_IMPL_EACH_0(m, name)
#define FILCH_IMPL_EACH_1(m, name, pair) m pair
#define FILCH_IMPL_EACH_2(m, name, pair, ...) m pair FILCH_IMPL_EACH_1(m, name, __VA_ARGS__)
#define FILCH_IMPL_EACH_3(m, name, pair, ...) m pair FILCH_IMPL_EACH_2(m, name, __VA_ARGS__)
#define FILCH_IMPL_EACH_4(m, name, pair, ...) m pair FILCH_IMPL_EACH_3(m, name, __VA_ARGS__)
#define FILCH_IMPL_EACH_5(m, name, pair, ...) m pair FILCH_IMPL_EACH_4(m, name, __VA_ARGS__)
#define FILCH_IMPL_EACH_6(m, name, pair, ...) m pair FILCH_IMPL_EACH_5(m, name, __VA_ARGS__)
#define FILCH_IMPL_EACH_7(m, name, pair, ...) m pair FILCH_IMPL_EACH_6(m, name, __VA_ARGS__)
#define FILCH_IMPL_EACH_8(m, name, pair, ...) m pair FILCH_IMPL_EACH_7(m, name, __VA_ARGS__)

/* NOLINTBEGIN(bugprone-macro-parentheses): types and declarators cannot take parentheses. */
#define FILCH_IMPL_PARAMETER(type, name) , type name
#define FILCH_IMPL_ARGUMENT(type, name) , name
#define FILCH_IMPL_FIELD(type, name) FILCH_IMPL_AS_PASSED(type) name;
#define FILCH_IMPL_STORE_FIELD(type, name)                                                         \
    __builtin_memcpy(filch_payload_ + offsetof(filch_args_, name), (const void *)&name,            \
                     sizeof(FILCH_IMPL_AS_PASSED(type)));
#define FILCH_IMPL_READ_FIELD(type, name) , filch_args_->name

/* FILCH_IMPL_IF_VOID(type)(a, b) is a for `void`, and b for any other type, `void *` included. */
#define FILCH_IMPL_PROBE_void(unused) ~, FILCH_IMPL_PICK_VOID
#define FILCH_IMPL_PICK_VOID(for_void, for_value) for_void
#define FILCH_IMPL_PICK_VALUE(for_void, for_value) for_value
#define FILCH_IMPL_IF_VOID(type)                                                                   \
    FILCH_IMPL_SECOND(FILCH_IMPL_PASTE(FILCH_IMPL_PROBE_, type)(~), FILCH_IMPL_PICK_VALUE)
#define FILCH_IMPL_KEEP(type) FILCH_IMPL_IF_VOID(type)(, type filch_result_ =)
#define FILCH_IMPL_RESULT(name) FILCH_IMPL_NAME(result, name)
#define FILCH_IMPL_STORED_RESULT(type, name, payload)                                              \
    FILCH_IMPL_IF_VOID(type)(, ((FILCH_IMPL_RESULT(name) *)(void *)(payload))->value)

/* FILCH_IMPL_INVOKE(part, first, name, arguments...) calls that part of the task. */
#define FILCH_IMPL_ARGUMENTS_0(name)
#define FILCH_IMPL_ARGUMENTS_1(name, ...) , __VA_ARGS__
#define FILCH_IMPL_HAS_ARGUMENTS_(name, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s,   \
    t, u, v, w, x, has, ...) has
#define FILCH_IMPL_HAS_ARGUMENTS(...) FILCH_IMPL_HAS_ARGUMENTS_(__VA_ARGS__,                       \
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, ~)
#define FILCH_IMPL_INVOKE(part, first, ...) FILCH_IMPL_NAME(part, FILCH_IMPL_FIRST(__VA_ARGS__))(  \
    first FILCH_IMPL_PASTE(FILCH_IMPL_ARGUMENTS_, FILCH_IMPL_HAS_ARGUMENTS(__VA_ARGS__))(__VA_ARGS__))

#define FILCH_IMPL_PARAMETERS(...) FILCH_IMPL_EACH(FILCH_IMPL_PARAMETER, __VA_ARGS__)
#define FILCH_IMPL_FITS(type) (sizeof(type) <= FILCH_IMPL_PAYLOAD_SIZE && __alignof__(type) <= 16)

#define FILCH_IMPL_SIGNATURE(type, part, name, ...)                                                \
    type FILCH_IMPL_NAME(part, name)(filch_impl_stack *filch_stack_,                               \
        filch_impl_slot *filch_head_ FILCH_IMPL_PARAMETERS(__VA_ARGS__))

#define FILCH_IMPL_DECLARE(linkage, type, name, ...)                                               \
    typedef struct __attribute__((may_alias)) {                                                    \
        FILCH_IMPL_EACH(FILCH_IMPL_FIELD, __VA_ARGS__)                                             \
        FILCH_IMPL_PASTE(FILCH_IMPL_FILLER_, FILCH_IMPL_HAS_ARGUMENTS(__VA_ARGS__))                \
    } FILCH_IMPL_NAME(args, name);                                                                 \
    typedef struct __attribute__((may_alias)) {                                                    \
        FILCH_IMPL_IF_VOID(type)(char, type) value;                                                \
    } FILCH_IMPL_RESULT(name);                                                                     \
    FILCH_IMPL_STATIC_ASSERT(FILCH_IMPL_FITS(FILCH_IMPL_NAME(args, name)) &&                       \
                             FILCH_IMPL_FITS(FILCH_IMPL_RESULT(name)),                             \
        "filch: the parameters or the result of task " FILCH_IMPL_TEXT(name) " exceed "            \
        "FILCH_TASK_MAX_SIZE (96 bytes) or an alignment of 16; pass a pointer instead");           \
    typedef FILCH_IMPL_SIGNATURE(type, signature, name, __VA_ARGS__);                              \
    linkage FILCH_IMPL_SIGNATURE(type, code, name, __VA_ARGS__);                                   \
    linkage void FILCH_IMPL_NAME(thunk, name)(filch_impl_stack *filch_stack_,                      \
        filch_impl_slot *filch_head_, void *filch_payload_);                                       \
                                                                                                   \
    FILCH_IMPL_INLINE void FILCH_IMPL_NAME(pack, name)(                                            \
        unsigned char *filch_payload_ FILCH_IMPL_PARAMETERS(__VA_ARGS__))                          \
    {                                                                                              \
        typedef FILCH_IMPL_NAME(args, name) filch_args_ __attribute__((unused));                   \
        (void)filch_payload_;                                                                      \
        FILCH_IMPL_EACH(FILCH_IMPL_STORE_FIELD, __VA_ARGS__)                                       \
    }                                                                                              \
    FILCH_IMPL_INLINE type FILCH_IMPL_NAME(call, name)(                                            \
        filch_impl_cursor *filch_at_ FILCH_IMPL_PARAMETERS(__VA_ARGS__))                           \
    {                                                                                              \
        FILCH_IMPL_IF_VOID(type)(, return)                                                         \
            (filch_impl_calls_copy(filch_at_, FILCH_IMPL_NAME(thunk, name))                        \
                ? (FILCH_IMPL_NAME(signature, name) *)filch_at_->next_copy                         \
                : FILCH_IMPL_NAME(code, name))(                                                    \
            filch_at_->stack, filch_at_->head FILCH_IMPL_EACH(FILCH_IMPL_ARGUMENT, __VA_ARGS__));  \
    }                                                                                              \
    FILCH_IMPL_INLINE type FILCH_IMPL_NAME(unpack, name)(filch_impl_cursor *filch_at_,             \
                                                         void *filch_payload_)                     \
    {                                                                                              \
        FILCH_IMPL_NAME(args, name) *filch_args_ = (FILCH_IMPL_NAME(args, name) *)filch_payload_;  \
        (void)filch_args_;                                                                         \
        FILCH_IMPL_IF_VOID(type)(, return) FILCH_IMPL_NAME(call, name)(                            \
            filch_at_ FILCH_IMPL_EACH(FILCH_IMPL_READ_FIELD, __VA_ARGS__));                        \
    }                                                                                              \
    FILCH_IMPL_INLINE void FILCH_IMPL_NAME(fork, name)(                                            \
        filch_impl_cursor *filch_at_ FILCH_IMPL_PARAMETERS(__VA_ARGS__))                           \
    {                                                                                              \
        FILCH_IMPL_NAME(pack, name)(                                                               \
            filch_at_->head->payload FILCH_IMPL_EACH(FILCH_IMPL_ARGUMENT, __VA_ARGS__));           \
        filch_impl_push(filch_at_->stack, filch_at_->head++, FILCH_IMPL_NAME(thunk, name));        \
    }                                                                                              \
    FILCH_IMPL_INLINE type FILCH_IMPL_NAME(join, name)(filch_impl_cursor *filch_at_)               \
    {                                                                                              \
        if (!filch_impl_unfork(filch_at_, FILCH_IMPL_NAME(thunk, name), FILCH_IMPL_TEXT(name)))    \
            return FILCH_IMPL_STORED_RESULT(type, name, filch_at_->head->payload);                 \
        FILCH_IMPL_IF_VOID(type)(, return)                                                         \
            FILCH_IMPL_NAME(unpack, name)(filch_at_, filch_at_->head->payload);                    \
    }                                                                                              \
    FILCH_IMPL_INLINE void FILCH_IMPL_NAME(drop, name)(filch_impl_cursor *filch_at_)               \
    {                                                                                              \
        (void)filch_impl_unfork(filch_at_, FILCH_IMPL_NAME(thunk, name), FILCH_IMPL_TEXT(name));   \
    }                                                                                              \
    static inline __attribute__((unused)) type FILCH_IMPL_NAME(run, name)(                         \
        filch_pool *filch_pool_ FILCH_IMPL_PARAMETERS(__VA_ARGS__))                                \
    {                                                                                              \
        __attribute__((aligned(16))) unsigned char filch_payload_[FILCH_IMPL_PAYLOAD_SIZE];        \
        FILCH_IMPL_NAME(pack, name)(                                                               \
            filch_payload_ FILCH_IMPL_EACH(FILCH_IMPL_ARGUMENT, __VA_ARGS__));                     \
        filch_impl_v1_run(filch_pool_, FILCH_IMPL_NAME(thunk, name), filch_payload_);              \
        FILCH_IMPL_IF_VOID(type)(, return) FILCH_IMPL_STORED_RESULT(type, name, filch_payload_);   \
    }                                                                                              \
    FILCH_IMPL_STATIC_ASSERT(FILCH_IMPL_IS_BYTES(FILCH_IMPL_NAME(args, name)) &&                   \
                             FILCH_IMPL_IS_BYTES(FILCH_IMPL_RESULT(name)),                         \
        "filch: task " FILCH_IMPL_TEXT(name) " needs trivially copyable parameters and result")

/* C has no empty structs. */
#define FILCH_IMPL_FILLER_0 char filch_nothing_;
#define FILCH_IMPL_FILLER_1

#define FILCH_IMPL_BODY(type, name, ...)                                                           \
    FILCH_IMPL_INLINE type FILCH_IMPL_NAME(body, name)(                                            \
        filch_impl_cursor *FILCH_IMPL_CURSOR __attribute__((unused))                               \
        FILCH_IMPL_PARAMETERS(__VA_ARGS__))

/* The x87 keeps extra bits in its registers, which a stolen fork's result loses in its slot. So
 * there each result goes through memory. */
#if defined(__i386__) && !defined(__SSE2_MATH__)
#define FILCH_IMPL_X87 1
#define FILCH_IMPL_ROUND_RESULT __asm__ volatile("" : : "r"(&filch_result_) : "memory");
#else
#define FILCH_IMPL_X87 0
#define FILCH_IMPL_ROUND_RESULT
#endif

/* A function with a copy of the body, whose calls to its own task go to the copy named `next`. */
#define FILCH_IMPL_COPY(type, part, next, name, ...)                                               \
    FILCH_IMPL_SIGNATURE(type, part, name, __VA_ARGS__)                                            \
    {                                                                                              \
        filch_impl_cursor filch_at_ = {filch_stack_, filch_head_, filch_head_,                     \
            FILCH_IMPL_NAME(thunk, name), (void (*)(void))FILCH_IMPL_NAME(next, name), 0};         \
        FILCH_IMPL_KEEP(type) FILCH_IMPL_NAME(body, name)(                                         \
            &filch_at_ FILCH_IMPL_EACH(FILCH_IMPL_ARGUMENT, __VA_ARGS__));                         \
        filch_impl_require(filch_at_.head == filch_head_, FILCH_IMPL_TEXT(name),                   \
                           "returned with a fork not joined");                                     \
        FILCH_IMPL_IF_VOID(type)(, FILCH_IMPL_ROUND_RESULT return filch_result_;)                  \
    }

/* Half the calls in a recursion are leaves, and inlining spares them. gcc inlines a function into
 * itself. clang inlines only other functions, so there a task recurs through four copies; but
 * not on the x87, where they could round in different places. */
#if defined(__clang__) && FILCH_IMPL_X87
#define FILCH_IMPL_CODE(linkage, type, name, ...)                                                  \
    linkage __attribute__((noinline)) FILCH_IMPL_COPY(type, code, code, name, __VA_ARGS__)
#elif defined(__clang__)
#define FILCH_IMPL_CODE(linkage, type, name, ...)                                                  \
    static inline FILCH_IMPL_COPY(type, copy3, code, name, __VA_ARGS__)                            \
    static inline FILCH_IMPL_COPY(type, copy2, copy3, name, __VA_ARGS__)                           \
    static inline FILCH_IMPL_COPY(type, copy1, copy2, name, __VA_ARGS__)                           \
    linkage __attribute__((noinline)) FILCH_IMPL_COPY(type, code, copy1, name, __VA_ARGS__)
#else
#define FILCH_IMPL_CODE(linkage, type, name, ...)                                                  \
    linkage FILCH_IMPL_COPY(type, code, code, name, __VA_ARGS__)
#endif

#define FILCH_IMPL_DEFINE(linkage, type, name, ...)                                                \
    FILCH_IMPL_BODY(type, name, __VA_ARGS__);                                                      \
    FILCH_IMPL_CODE(linkage, type, name, __VA_ARGS__)                                              \
    linkage void FILCH_IMPL_NAME(thunk, name)(filch_impl_stack *filch_stack_,                      \
        filch_impl_slot *filch_head_, void *filch_payload_)                                        \
    {                                                                                              \
        filch_impl_cursor filch_at_ = {filch_stack_, filch_head_, filch_head_, NULL, NULL, 0};     \
        FILCH_IMPL_KEEP(type) FILCH_IMPL_NAME(unpack, name)(&filch_at_, filch_payload_);           \
        FILCH_IMPL_IF_VOID(type)(,                                                                 \
            __builtin_memcpy(filch_payload_, &filch_result_, sizeof(type));)                       \
    }                                                                                              \
    FILCH_IMPL_BODY(type, name, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
