/* A status is an exit code, and abort() exits with 3. */
#define WIFSIGNALED(status) ((status) == 3)
#define WTERMSIG(status) SIGABRT
#define WIFEXITED(status) 1
#define WEXITSTATUS(status) (status)
