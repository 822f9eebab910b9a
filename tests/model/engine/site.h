/* Site: one atomic operation or fence in the source, and the calls that carry it out. */
#ifndef FILCH_TESTS_MODEL_SITE_H
#define FILCH_TESTS_MODEL_SITE_H

#include <stddef.h>
#include <stdint.h>

enum model_operation {
    MODEL_LOAD,
    MODEL_STORE,
    MODEL_EXCHANGE,
    MODEL_ADD,
    MODEL_SUB,
    MODEL_AND,
    MODEL_OR,
    MODEL_XOR,
    MODEL_CAS,
    MODEL_WEAK_CAS,
    MODEL_FENCE,
    MODEL_COMPILER_FENCE,
    MODEL_BARRIER,
    MODEL_SYSTEM_CALL
};

/* The bits of a site's `strength`. A mutant is a site with one of them cleared. */
enum {
    MODEL_ACQUIRES = 1,
    MODEL_RELEASES = 2,
    MODEL_ACQUIRES_ON_FAILURE = 4,
    MODEL_FENCES = 8,
    MODEL_WRITES = 16
};

struct model_site {
    const char *file, *function;
    int line;
    enum model_operation operation;
    unsigned strength;
    bool reached;
};

#define MODEL_SITE(operation, strength)                                                            \
    __extension__({                                                                                \
        __attribute__((used, aligned(8),                                                           \
                       section("model_sites"))) static struct model_site site_ = {                 \
            __FILE__, __func__, __LINE__, operation, strength, false};                             \
        &site_;                                                                                    \
    })

uint64_t model_load(struct model_site *site, const volatile void *place, size_t size);
void model_store(struct model_site *site, volatile void *place, size_t size, uint64_t value);
uint64_t model_modify(struct model_site *site, volatile void *place, size_t size, uint64_t operand);
bool model_compare_exchange(struct model_site *site, volatile void *place, size_t size,
                            void *expected, uint64_t desired);
void model_fence(struct model_site *site);
bool model_barrier(struct model_site *site);
void model_yield(void);

void *model_memset(void *to, int byte, size_t size);
void *model_memcpy(void *to, const void *from, size_t size);

#endif
