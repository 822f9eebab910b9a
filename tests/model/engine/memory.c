/* The heap, and a record of who has touched each word of it, of static storage and of
 * the stacks. */
#include <errno.h>
#include <string.h>

#include "engine.h"
#include "system.h"

enum {
    HEAP_SIZE = 1 << 20,
    STATIC_SIZE = 16 << 20,
    STACK_SIZE = 60 << 10, /* of the 64 KiB that Relacy gives a fiber */
    MAX_WORDS = 1 << 15,
    MAX_TOUCHES = 1 << 16,
    LINE = 64
};

/* The last access of one kind, by one thread, to some bytes of a word. */
struct touch {
    struct touch *next;
    const void *code;
    uint32_t time;
    uint8_t thread, bytes, access;
};

struct word {
    uint64_t *place;
    uint64_t original;
    struct touch *touches;
    uint16_t variables[8];
};

extern char __data_start[], _end[]; /* from the linker */

static alignas(4096) char heap[HEAP_SIZE];
static size_t heap_used, bytes_in_use;
/* Allocating counts as a write to the whole block. Most words are never used, so it is entered in a
 * word's record only when that is made. */
static struct line {
    const void *allocating_code;
    uint32_t allocated_at, block_size; /* the second only in a block's first line */
    uint8_t allocator;
    bool has_words, is_freed;
} lines[HEAP_SIZE / LINE];

static uint16_t word_numbers[STATIC_SIZE / 8];
static struct stack {
    uintptr_t bottom;
    uint16_t word_numbers[STACK_SIZE / 8];
} stacks[MAX_THREADS];
static struct word words[MAX_WORDS];
static struct touch touches[MAX_TOUCHES];
static unsigned word_count, touch_count;
static struct clock clocks[MAX_THREADS];

void memory_acquire_from(const struct clock *clock)
{
    for (int i = 0; i < MAX_THREADS; i++)
        if (clocks[running].of[i] < clock->of[i])
            clocks[running].of[i] = clock->of[i];
}

void memory_release_to(struct clock *clock)
{
    clocks[running].of[running]++;
    for (int i = 0; i < MAX_THREADS; i++)
        if (clock->of[i] < clocks[running].of[i])
            clock->of[i] = clocks[running].of[i];
}

void memory_watch_stack(int thread, const void *top)
{
    stacks[thread].bottom = (uintptr_t)top - STACK_SIZE;
}

static bool is_static(uintptr_t address)
{
    return address >= (uintptr_t)__data_start && address < (uintptr_t)_end;
}

/* NULL if the word is not watched. */
static uint16_t *word_number(uintptr_t address)
{
    if (is_static(address))
        return &word_numbers[address / 8 - (uintptr_t)__data_start / 8];
    for (struct stack *stack = stacks; stack < stacks + MAX_THREADS; stack++)
        if (stack->bottom && address - stack->bottom < STACK_SIZE)
            return &stack->word_numbers[(address - stack->bottom) / 8];
    return nullptr;
}

bool memory_is_watched(const volatile void *place)
{
    return word_number((uintptr_t)place) != nullptr;
}

/* NULL outside the heap. */
static struct line *line_at(uintptr_t address)
{
    uintptr_t offset = address - (uintptr_t)heap;
    return offset < HEAP_SIZE ? &lines[offset / LINE] : nullptr;
}

static struct touch *add_touch(struct word *word, struct touch touch)
{
    if (touch_count == MAX_TOUCHES)
        model_fail("the check makes more than %d distinct accesses", MAX_TOUCHES);
    touch.next = word->touches;
    touches[touch_count] = touch;
    return word->touches = &touches[touch_count++];
}

static struct word *word_at(uintptr_t address)
{
    uint16_t *number = word_number(address);
    if (!*number) {
        if (++word_count == MAX_WORDS)
            model_fail("the check touches more than %d words", MAX_WORDS);
        *number = (uint16_t)word_count;
        uint64_t *place = (uint64_t *)(address & ~(uintptr_t)7);
        words[word_count] = (struct word){.place = place, .original = *place};
        struct line *line = line_at(address);
        if (line) {
            line->has_words = true;
            add_touch(&words[word_count], (struct touch){.code = line->allocating_code,
                                                         .time = line->allocated_at,
                                                         .thread = line->allocator,
                                                         .bytes = UINT8_MAX,
                                                         .access = ACCESS_WRITE});
        }
    }
    return &words[*number];
}

uint16_t *memory_variable(const volatile void *place)
{
    return &word_at((uintptr_t)place)->variables[(uintptr_t)place % 8];
}

static void touch_word(struct word *word, unsigned bytes, unsigned access, const void *code)
{
    static const char *const names[] = {"read", "write", "atomic read", "atomic write"};
    struct touch *own = nullptr;
    for (struct touch *old = word->touches; old; old = old->next) {
        if (old->thread == running) {
            own = old->bytes == bytes && old->access == access ? old : own;
        } else if ((old->bytes & bytes) && ((old->access | access) & ACCESS_WRITE) &&
                   !(old->access & access & ACCESS_ATOMIC) &&
                   old->time >= clocks[running].of[old->thread]) {
            model_fail("data race on %p: %s by thread %d at code %p, %s by thread %d at code %p",
                       (void *)word->place, names[old->access], old->thread, old->code,
                       names[access], running, code);
        }
    }
    if (!own)
        own = add_touch(word, (struct touch){.thread = (uint8_t)running,
                                             .bytes = (uint8_t)bytes,
                                             .access = (uint8_t)access});
    own->code = code;
    own->time = clocks[running].of[running];
    for (; access == ACCESS_WRITE && bytes; bytes &= bytes - 1)
        word->variables[__builtin_ctz(bytes)] = 0;
}

void memory_access(const volatile void *place, size_t size, unsigned access, const void *code)
{
    if (!memory_is_watched(place))
        return;
    uintptr_t at = (uintptr_t)place;
    if (line_at(at) && line_at(at)->is_freed)
        model_fail("use after free of %p by thread %d at code %p", place, running, code);
    for (size_t count; size; at += count, size -= count) {
        count = size < 8 - at % 8 ? size : 8 - at % 8;
        touch_word(word_at(at), (unsigned)(UINT8_MAX >> (8 - count)) << at % 8, access, code);
    }
}

void memory_reset(void)
{
    for (; word_count; word_count--) {
        if (is_static((uintptr_t)words[word_count].place))
            *words[word_count].place = words[word_count].original;
        *word_number((uintptr_t)words[word_count].place) = 0;
    }
    for (int i = 0; i < MAX_THREADS; i++)
        stacks[i].bottom = 0;
    memset(lines, 0, heap_used / LINE * sizeof *lines);
    memset(clocks, 0, sizeof clocks);
    heap_used = bytes_in_use = touch_count = 0;
}

/* Blocks are zeroed, and no address is used twice in one execution. */
int model_memalign(void **block, size_t alignment, size_t size)
{
    size_t start = (heap_used + alignment - 1) / alignment * alignment;
    if (size > HEAP_SIZE - start)
        return ENOMEM;
    heap_used = start + (size + LINE - 1) / LINE * LINE;
    bytes_in_use += size;
    for (size_t i = start / LINE; i < heap_used / LINE; i++)
        lines[i] = (struct line){.allocating_code = __builtin_return_address(0),
                                 .allocated_at = clocks[running].of[running],
                                 .allocator = (uint8_t)running};
    lines[start / LINE].block_size = (uint32_t)size;
    *block = heap + start;
    return 0;
}

void model_free(void *block)
{
    if (!block)
        return;
    struct line *line = line_at((uintptr_t)block);
    size_t size = line->block_size;
    memory_access(block, 8, ACCESS_WRITE, __builtin_return_address(0));
    for (char *start = block; start < (char *)block + size; start += LINE, line++) {
        for (char *at = start; line->has_words && at < start + LINE; at += 8)
            if (*word_number((uintptr_t)at))
                memory_access(at, 8, ACCESS_WRITE, __builtin_return_address(0));
        line->is_freed = true;
    }
    bytes_in_use -= size;
}

size_t model_bytes_in_use(void)
{
    return bytes_in_use;
}

/* Whether zeroing it now adds nothing to the write that allocated it. */
static bool is_fresh_block(const void *start, size_t size)
{
    const struct line *line = line_at((uintptr_t)start);
    if (!line || (uintptr_t)start % LINE || size > line->block_size || line->is_freed ||
        line->allocator != running || line->allocated_at != clocks[running].of[running])
        return false;
    for (size_t i = 0; i * LINE < size; i++)
        if (line[i].has_words)
            return false;
    return true;
}

void *model_memset(void *to, int byte, size_t size)
{
    if (!byte && is_fresh_block(to, size))
        return to;
    memory_access(to, size, ACCESS_WRITE, __builtin_return_address(0));
    return memset(to, byte, size);
}

void *model_memcpy(void *to, const void *from, size_t size)
{
    memory_access(from, size, ACCESS_READ, __builtin_return_address(0));
    memory_access(to, size, ACCESS_WRITE, __builtin_return_address(0));
    return memcpy(to, from, size);
}
