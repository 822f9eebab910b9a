/* Without liburcu every reader is counted, and nothing here is called but the first and last. */
#include "memory/urcu.h"

bool urcu_is_usable(void)
{
    return false;
}

void urcu_register_thread(void) {}
void urcu_read_begin(void) {}
void urcu_read_end(void) {}
void urcu_synchronize(void) {}
void urcu_after_fork(void) {}
