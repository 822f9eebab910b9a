/* usage: without-membarrier PROGRAM [ARGUMENT...] */
#include "seccomp.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 1 && refuse_system_call(SYS_membarrier) == 0)
        execv(argv[1], argv + 1);
    perror("without-membarrier");
    return EXIT_FAILURE;
}
