#include "memory/reclaim.h"

#include <string.h>

#include "memory/urcu.h"
#include "platform/annotate.h"
#include "platform/platform.h"

/* Past this many threads, some share a line. Line 0 is for signal handlers. */
enum { LINES = 256, URCU_SECTION = 2 * LINES };

static struct {
    alignas(CACHE_LINE) _Atomic(uint32_t) readers[2];
} lines[LINES];

static _Atomic(unsigned) lines_given, open_side;
static _Atomic(unsigned) urcu_threads;
static _Atomic(bool) shuns_urcu;

thread_local struct reader this_reader;

static unsigned count_in(unsigned line)
{
    unsigned side = atomic_load_explicit(&open_side, memory_order_relaxed);
    atomic_fetch_add_explicit(&lines[line].readers[side], 1, memory_order_relaxed);
    /* Orders the count before the reads; pairs with the fence in await_counted_readers. */
    fence_after_rmw();
    return 2 * line + side;
}

unsigned read_section_begin(void)
{
    if (likely(this_reader.uses_urcu)) {
        urcu_read_begin();
        return URCU_SECTION;
    }
    if (unlikely(!this_reader.line))
        this_reader.line =
            1 + atomic_fetch_add_explicit(&lines_given, 1, memory_order_relaxed) % (LINES - 1);
    return count_in(this_reader.line);
}

unsigned read_section_begin_in_handler(void)
{
    return count_in(0);
}

void read_section_end(unsigned section)
{
    annotate_foreign_release(&open_side);
    if (likely(section == URCU_SECTION))
        urcu_read_end();
    else /* Ends the reads; pairs with the acquire in await_counted_readers. */
        atomic_fetch_sub_explicit(&lines[section / 2].readers[section % 2], 1,
                                  memory_order_release);
}

static bool urcu_is_safe(void)
{
    if (!atomic_load_explicit(&shuns_urcu, memory_order_relaxed) && urcu_is_usable())
        return true;
    atomic_store_explicit(&shuns_urcu, true, memory_order_relaxed);
    return false;
}

/* liburcu aborts if it cannot map memory for a new thread. */
static bool has_room_to_register(void)
{
    enum { AMPLE = 64 << 20 };
    this_reader.lacked_room = this_reader.lacked_room || address_space_left() < AMPLE;
    return !this_reader.lacked_room;
}

void reclaim_enlist_thread(void)
{
    if (atomic_load_explicit(&shuns_urcu, memory_order_relaxed)) {
        reclaim_release_thread();
    } else if (!this_reader.uses_urcu && has_room_to_register() && urcu_is_safe()) {
        urcu_register_thread();
        this_reader.uses_urcu = true;
        atomic_fetch_add_explicit(&urcu_threads, 1, memory_order_relaxed);
        /* Orders the count before any section; pairs with the fence in await_counted_readers. */
        fence_after_rmw();
    }
}

void reclaim_release_thread(void)
{
    /* Ends the thread's sections; pairs with the acquire in await_grace_period. */
    if (this_reader.uses_urcu)
        atomic_fetch_sub_explicit(&urcu_threads, 1, memory_order_release);
    this_reader.uses_urcu = false;
}

static void await_counted_readers(unsigned most_lines)
{
    /* Orders the unlinking before the counts; pairs with the fence in count_in. */
    fence_full();
    unsigned given = atomic_load_explicit(&lines_given, memory_order_relaxed);
    for (unsigned side = 0; side < 2; side++) {
        for (unsigned line = 0; line <= given && line < most_lines; line++) {
            _Atomic(uint32_t) *readers = &lines[line].readers[side];
            /* Pairs with the release in read_section_end. Readers wake nobody: that would cost
             * each section a fence, and a signal handler a lock. */
            for (uint32_t seen; (seen = atomic_load_explicit(readers, memory_order_acquire));) {
                atomic_store_explicit(&open_side, !side, memory_order_relaxed);
                futex_wait(readers, seen, clock_now() + 100 * MICROSECOND);
            }
        }
    }
    annotate_foreign_acquire(&open_side);
}

void await_handler_sections(void)
{
    await_counted_readers(1);
}

bool await_grace_period(void)
{
    await_counted_readers(LINES);
    /* Pairs with the release in reclaim_release_thread. */
    if (atomic_load_explicit(&urcu_threads, memory_order_acquire)) {
        if (!urcu_is_safe())
            return false;
        urcu_synchronize();
    }
    annotate_foreign_acquire(&open_side);
    return true;
}

void reclaim_after_fork(void)
{
    memset(lines, 0, sizeof lines);
    atomic_store_explicit(&urcu_threads, 0, memory_order_relaxed);
    atomic_store_explicit(&shuns_urcu, true, memory_order_relaxed);
    this_reader.uses_urcu = false;
    urcu_after_fork();
}
