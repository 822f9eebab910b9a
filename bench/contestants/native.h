/* Jobs written in a rival's own language, for work so fine that an indirect call would show.
 * rayon/src/jobs.rs repeats these layouts.
 */
#ifndef BENCH_NATIVE_H
#define BENCH_NATIVE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint64_t size, answer;
} sized_job;

typedef struct tree_node {
    struct tree_node *left, *right;
    uint64_t value;
} tree_node;

typedef struct {
    const tree_node *root;
    uint64_t sum;
} tree_job;

/* The area under a curve between two points, and how many times it had to be split. */
typedef struct {
    double left, left_height, right, right_height;
    double tolerance;
    double area;
    uint64_t splits;
} area_job;

/* Calls `task` with each number from `first` to `last`, by halving. */
typedef struct {
    uintptr_t first, last;
    void (*task)(void *number);
} halving_job;

void bench_openmp_fib(void *sized);
void bench_tbb_fib(void *sized);
void bench_rayon_fib(void *sized);
void bench_rayon_skynet(void *sized);
void bench_rayon_chain(void *sized);
void bench_rayon_halve(void *halving);
void bench_rayon_tree_sum(void *tree);
void bench_rayon_integrate(void *area);

#ifdef __cplusplus
}
#endif

#endif
