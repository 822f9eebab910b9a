/* Mistakes that must not compile, one for each macro. */
#include <filch.h>

typedef struct {
    char bytes[FILCH_TASK_MAX_SIZE];
} largest;

typedef struct {
    char bytes[FILCH_TASK_MAX_SIZE + 1];
} too_large;

typedef struct {
    _Alignas(32) char byte;
} overaligned;

#if defined(LARGE_ARGUMENTS)
FILCH_DECLARE(void, culprit, (largest, a), (char, b));
#elif defined(LARGE_RESULT)
FILCH_DECLARE(too_large, culprit);
#elif defined(OVERALIGNED_ARGUMENT)
FILCH_DECLARE(void, culprit, (overaligned, a));
#elif defined(NINE_PARAMETERS)
FILCH_DECLARE(void, culprit, (int, a), (int, b), (int, c), (int, d), (int, e), (int, f), (int, g),
              (int, h), (int, i));
#elif defined(MISSING_ARGUMENT)
FILCH_TASK(void, culprit, (int, a), (int, b))
{
    FILCH_FORK(culprit, a);
    FILCH_JOIN(culprit);
}
#elif defined(DEFINITION_THAT_DIFFERS)
FILCH_DECLARE(void, culprit, (int, a));
FILCH_DEFINE(void, culprit, (double, a)) {}
#endif
