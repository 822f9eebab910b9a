/* Faults that the simulator must report: a lost task, a wrong order and a hang. */
#include <filch.h>

#include "../../tools/simulate/engine/stand_ins.h"

int __real_filch_submit(filch_pool *pool, filch_fn fn, void *arg);
int __wrap_filch_submit(filch_pool *pool, filch_fn fn, void *arg);
int __wrap_filch_sort(void);
int __wrap_filch_graph_run(void);

int __wrap_filch_submit(filch_pool *pool, filch_fn fn, void *arg)
{
    return arg == (void *)7 ? 0 : __real_filch_submit(pool, fn, arg);
}

int __wrap_filch_sort(void)
{
    return 0;
}

int __wrap_filch_graph_run(void)
{
    static _Atomic(uint32_t) never_changed;
    return futex_wait(&never_changed, 0, FILCH_FOREVER);
}
