/* Makes every atomic operation a place where the thread may be held up.
 *
 * This is included ahead of each of the library's sources. Every operation names its memory order,
 * so giving those names a side effect reaches them all, and leaves the orders as they are.
 */
#ifndef TORTURE_YIELDS_H
#define TORTURE_YIELDS_H

#include <stdatomic.h>

void delay_perhaps(unsigned site);

#define AFTER_DELAY(order) (delay_perhaps(__LINE__ * 256 + sizeof __FILE__), order)

#define memory_order_relaxed AFTER_DELAY(memory_order_relaxed)
#define memory_order_acquire AFTER_DELAY(memory_order_acquire)
#define memory_order_release AFTER_DELAY(memory_order_release)
#define memory_order_acq_rel AFTER_DELAY(memory_order_acq_rel)
#define memory_order_seq_cst AFTER_DELAY(memory_order_seq_cst)

#endif
