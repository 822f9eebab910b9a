/* The bp flavour, which is the one that a host may use too. Its fork handlers are left to the host,
 * since they deadlock if they are installed twice. */
#include "memory/urcu.h"

#include <urcu/urcu-bp.h>

#include "platform/platform.h"

/* liburcu makes its key at load, so it is among the first. POSIX promises this many. */
enum { EARLY_KEYS = 128 };

/* The key whose destructor unregisters a thread, plus one; 0 until it is known. */
static _Atomic(unsigned) exit_key;

bool urcu_is_usable(void)
{
    return !barrier_was_revoked();
}

/* liburcu does not export its key, so it is recognised as the one that registering sets. */
void urcu_register_thread(void)
{
    bool was_set[EARLY_KEYS];
    unsigned keys = atomic_load_explicit(&exit_key, memory_order_relaxed) ? 0 : EARLY_KEYS;
    for (unsigned key = 0; key < keys; key++)
        was_set[key] = pthread_getspecific((pthread_key_t)key) != nullptr;
    urcu_read_begin();
    urcu_read_end();
    for (unsigned key = 0; key < keys; key++)
        if (!was_set[key] && pthread_getspecific((pthread_key_t)key))
            atomic_store_explicit(&exit_key, key + 1, memory_order_relaxed);
}

void urcu_read_begin(void)
{
    urcu_bp_read_lock();
}

void urcu_read_end(void)
{
    urcu_bp_read_unlock();
}

void urcu_synchronize(void)
{
    urcu_bp_synchronize_rcu();
}

/* The destructor takes a lock, which a thread of the parent may have held. */
void urcu_after_fork(void)
{
    unsigned key = atomic_load_explicit(&exit_key, memory_order_relaxed);
    if (key)
        pthread_setspecific((pthread_key_t)(key - 1), nullptr);
}
