#include "platform/files.h"

#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <sys/stat.h>

#include "platform/windows/windows.h"

int file_create(const char *path)
{
    KEEP_ERRNO;
    int file = _sopen(path, _O_WRONLY | _O_CREAT | _O_TRUNC | _O_BINARY | _O_NOINHERIT, _SH_DENYWR,
                      _S_IREAD | _S_IWRITE);
    if (file >= 0)
        return file;
    return errno == EACCES && GetLastError() == ERROR_SHARING_VIOLATION ? -EBUSY : -errno;
}

static int errno_for(DWORD error)
{
    switch (error) {
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
        return EPIPE;
    case ERROR_DISK_FULL:
        return ENOSPC;
    case ERROR_ACCESS_DENIED:
    case ERROR_INVALID_HANDLE:
        return EBADF;
    default:
        return EIO;
    }
}

/* The C library's write would take the descriptor's lock. */
int file_write(int file, const char *bytes, size_t size)
{
    KEEP_ERRNO;
    HANDLE handle = file < 0 ? INVALID_HANDLE_VALUE : (HANDLE)_get_osfhandle(file);
    if (handle == INVALID_HANDLE_VALUE)
        return -EBADF;
    for (DWORD written; size; bytes += written, size -= written)
        if (!WriteFile(handle, bytes, size < MAXLONG ? (DWORD)size : MAXLONG, &written, nullptr))
            return -errno_for(GetLastError());
    return 0;
}
