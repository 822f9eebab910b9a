#include "support/neighbours.h"

#include "support/system.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process, so that its CPU time is not counted as the pool's. It dies with this one. */
static pid_t start_neighbour(void)
{
    pid_t parent = getpid(), child = fork();
    bench_check("fork", child < 0 ? errno : 0);
    if (child > 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent)
        bench_spin_until(bench_now() + BENCH_MS);
    _exit(EXIT_SUCCESS);
}

void bench_beside_neighbours(void (*run)(bench_sample *sample), bench_sample *sample)
{
    unsigned count = (bench_cpu_count() + 1) / 2;
    pid_t *neighbours = bench_alloc(count, sizeof *neighbours);
    for (unsigned i = 0; i < count; i++)
        neighbours[i] = start_neighbour();
    run(sample);
    for (unsigned i = 0; i < count; i++) {
        kill(neighbours[i], SIGKILL);
        waitpid(neighbours[i], nullptr, 0);
    }
    free(neighbours);
}
