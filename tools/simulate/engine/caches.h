/* Cache coherence: what it costs to touch a line that another CPU has touched.
 *
 * A line has a set of CPUs that hold it, and a queue. Taking it to write, or reading it when it is
 * modified, keeps it busy for a whole transfer; clean copies go out in quick succession. A load or
 * an atomic operation waits for its line. A store does not, but the next fence waits for it.
 * Caches never fill, and a line's first user gets it for nothing.
 */
#ifndef FILCH_SIMULATE_CACHES_H
#define FILCH_SIMULATE_CACHES_H

#include "memory.h"
#include "threads.h"

/* An address in the program's code, all of which lies low. */
typedef uint32_t code_address;

#define CALLER ((code_address)(uintptr_t)__builtin_return_address(0))

struct cpu_set {
    uint64_t words[MOST_CPUS / 64];
};

struct line {
    struct cpu_set holders;
    picoseconds busy_until;
    picoseconds prefetch_done_at;
    code_address writer;
    uint16_t owner, prefetcher; /* 1 + a CPU, or 0 for none */
    bool is_modified;
    char unused[7];
};

extern struct line *lines;

void caches_init(void);
/* The same number for CPUs that share their last cache. */
unsigned caches_of_cpu(unsigned cpu);

void caches_load_slowly(struct line *line, code_address site);
void caches_store_slowly(struct line *line);
/* For a read-modify-write. On return the running thread has the line, and no other is behind it. */
void caches_lock(const volatile void *place, code_address site);
void caches_fence(code_address site);

/* What lies past MEMORY_END belongs to libc, and all counts as the line at address 0. */
static inline struct line *line_of(const volatile void *place)
{
    uintptr_t address = (uintptr_t)place;
    return &lines[address < MEMORY_END ? address / CACHE_LINE : 0];
}

static inline bool cpu_set_has(const struct cpu_set *set, unsigned cpu)
{
    return set->words[cpu / 64] >> cpu % 64 & 1;
}

static inline void caches_load(const volatile void *place, code_address site)
{
    spend(costs.access);
    struct line *line = line_of(place);
    if (unlikely(!cpu_set_has(&line->holders, running.cpu) || line->prefetcher == running.cpu + 1))
        caches_load_slowly(line, site);
}

static inline void caches_store(const volatile void *place, code_address site)
{
    spend(costs.access);
    struct line *line = line_of(place);
    if (unlikely(line->owner != running.cpu + 1))
        caches_store_slowly(line);
    line->is_modified = true;
    line->writer = site;
}

#endif
