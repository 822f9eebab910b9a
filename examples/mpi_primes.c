/* Counts primes on many machines: MPI deals blocks to the ranks, and a pool in each rank spreads
 * them over the CPUs that the launcher gave it. Only the main thread calls MPI.
 *
 *     mpiexec -n 2 -bind-to core ./mpi_primes
 */
#define _GNU_SOURCE
#include <filch.h>

#include <mpi.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

enum { LIMIT = 1000000, BLOCK = 10000 };

static cpu_set_t rank_cpus;
static atomic_long primes, strays;

static bool is_prime(long number)
{
    for (long divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number >= 2;
}

static void count_block(void *start)
{
    long first = (long)(intptr_t)start, found = 0;
    for (long number = first; number < first + BLOCK; number++)
        found += is_prime(number);
    primes += found;

    cpu_set_t own_cpus;
    sched_getaffinity(0, sizeof own_cpus, &own_cpus);
    strays += !CPU_EQUAL(&own_cpus, &rank_cpus);
}

static void check(int error)
{
    if (error) {
        fprintf(stderr, "mpi_primes: %s\n", filch_strerror(error));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char **argv)
{
    int threading, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    sched_getaffinity(0, sizeof rank_cpus, &rank_cpus);

    /* The pool takes its size and its workers' CPUs from this thread's mask. */
    filch_pool *pool;
    check(filch_pool_create(&pool, nullptr));
    for (long first = (long)rank * BLOCK; first < LIMIT; first += (long)ranks * BLOCK)
        check(filch_submit(pool, count_block, (void *)(intptr_t)first));
    check(filch_pool_wait(pool, FILCH_FOREVER));

    long excess = (long)filch_pool_parallelism(pool) - CPU_COUNT(&rank_cpus);
    long own[3] = {primes, strays, excess > 0}, total[3];
    MPI_Reduce(own, total, 3, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%ld primes below %d on %d ranks\n"
               "%ld tasks outside their rank's CPUs, %ld pools larger than them\n",
               total[0], LIMIT, ranks, total[1], total[2]);

    check(filch_pool_destroy(pool));
    MPI_Finalize();
}
