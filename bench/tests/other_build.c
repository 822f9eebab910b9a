/* Stands for another build of libfilch in the test of --against. */
#include <filch/base.h>

const char *filch_version(void)
{
    return "0.0.0-other";
}
