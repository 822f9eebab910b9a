#include <filch.h>
#include <stdio.h>

FILCH_TASK(long, fib, (int, n))
{
    if (n < 2)
        return n;
    FILCH_FORK(fib, n - 1);
    long b = FILCH_CALL(fib, n - 2);
    return FILCH_JOIN(fib) + b;
}

static void greet(void *name)
{
    printf("hello, %s\n", (char *)name);
}

int main(void)
{
    /* NULL is the default pool, which fits itself to the machine. */
    int error = filch_submit(NULL, greet, "world");
    if (error) {
        fprintf(stderr, "%s\n", filch_strerror(error));
        return 1;
    }
    filch_pool_wait(NULL, FILCH_FOREVER);
    printf("fib(30) = %ld\n", FILCH_RUN(NULL, fib, 30));
}
