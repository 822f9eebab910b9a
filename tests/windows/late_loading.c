/* A DLL that is loaded after threads have started, and freed while they still run. */
#include "support/waiting.h"

#include <filch.h>
#include <windows.h>

static gate loaded = GATE_CLOSED, freed = GATE_CLOSED;
typedef int submitter(filch_pool *, filch_fn, void *);
static submitter *submit;
static atomic_int runs;

static void count(void *unused)
{
    (void)unused;
    runs++;
}

static void *submit_and_linger(void *unused)
{
    gate_pass(&loaded);
    REQUIRE_OK(submit(nullptr, count, nullptr));
    gate_pass(&freed);
    return unused;
}

TEST(older_thread_may_use_the_library_and_end_after_it_is_freed)
{
    pthread_t thread = spawn_thread(submit_and_linger, nullptr);
    WAIT_UNTIL(loaded.arrived);
    REQUIRE(!GetModuleHandleA("libfilch.dll"));
    HMODULE library = LoadLibraryA("libfilch.dll");
    REQUIRE(library);
    submit = (submitter *)(void (*)(void))GetProcAddress(library, "filch_submit");
    gate_open(&loaded);
    WAIT_UNTIL(runs == 1 && freed.arrived);

    REQUIRE(FreeLibrary(library));
    gate_open(&freed);
    join_thread(thread);
    REQUIRE(GetModuleHandleA("libfilch.dll") == library);
}
