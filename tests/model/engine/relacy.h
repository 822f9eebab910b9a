/* The part that Relacy plays: it runs the threads as fibers, and its memory model decides which
 * of a variable's recent values a load may return. */
#ifndef FILCH_TESTS_MODEL_RELACY_H
#define FILCH_TESTS_MODEL_RELACY_H

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_THREADS = 7, MAX_VARIABLES = 2048, HISTORY = 3 };

struct relacy_client {
    /* Called for every thread in each execution; for thread 0 first. */
    void (*run_thread)(int thread);
    bool (*reads_older_value)(void);
    bool (*wants_another_execution)(void);
};

void relacy_run(const struct relacy_client *given);
void relacy_switch_to(int thread);

/* Gives a variable one value, in place 0 of its history, that every thread can see. */
void relacy_reset(unsigned variable);
/* These return the place in the history that was read or written. */
unsigned relacy_load(unsigned variable, bool acquires);
unsigned relacy_load_newest(unsigned variable, bool acquires);
unsigned relacy_store(unsigned variable, bool releases);
unsigned relacy_modify(unsigned variable, bool acquires, bool releases);

void relacy_fence(void);
void relacy_fence_all_threads(void);

#ifdef __cplusplus
}
#endif

#endif
