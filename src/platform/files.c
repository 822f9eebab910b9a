#define _FILE_OFFSET_BITS 64 /* a trace may pass 2 GB */
#include "platform/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/undisturbed.h"

static int take_and_empty(int file)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return -errno;
    if (!S_ISREG(status.st_mode))
        return 0;
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return -EBUSY;
    return ftruncate(file, 0) == 0 ? 0 : -errno;
}

int file_create(const char *path)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    /* Without O_NONBLOCK, a pipe that nobody reads would hang the caller. */
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
    if (file < 0)
        return -errno;
    int error = take_and_empty(file);
    if (error)
        close(file);
    return error ? error : file;
}

static int write_all(int file, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(file, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = file, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return -errno;
        }
    }
    return 0;
}

int file_write(int file, const char *bytes, size_t size)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    sigset_t raised, before;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);

#ifdef __APPLE__ /* it has no sigtimedwait, and sends SIGPIPE to any thread */
    int was_quiet = fcntl(file, F_GETNOSIGPIPE);
    fcntl(file, F_SETNOSIGPIPE, 1);
    int error = write_all(file, bytes, size);
    fcntl(file, F_SETNOSIGPIPE, was_quiet);
#else
    int error = write_all(file, bytes, size);
    if (error == -EPIPE || error == -EFBIG)
        sigtimedwait(&raised, nullptr, &(struct timespec){});
#endif

    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return error;
}
