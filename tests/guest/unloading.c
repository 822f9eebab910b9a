/* Loading and unloading a plug-in that uses filch, in a host that does not. */
#include "support/process.h"
#include "support/waiting.h"

#include <dlfcn.h>

static void *load_use_and_unload(void *unused)
{
    void *plugin = dlopen(PLUGIN, RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(plugin, "%s", dlerror());
    long (*const *work)(void) = dlsym(plugin, "plugin_work");
    REQUIRE(work);
    REQUIRE_EQ((*work)(), 610 + 55);
    REQUIRE_OK(dlclose(plugin));
#ifdef __GLIBC__ /* musl never unloads anything */
    REQUIRE(!dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD));
#endif
    return unused;
}

TEST(plugin_can_be_loaded_and_unloaded_repeatedly)
{
    REQUIRE(!dlsym(RTLD_DEFAULT, "filch_submit"));
    for (int round = 0; round < 30; round++)
        load_use_and_unload(nullptr);
    WAIT_UNTIL(list_threads("filch", nullptr) == 0);
}

TEST(thread_that_used_the_plugin_may_exit_after_the_unloading)
{
    for (int round = 0; round < 10; round++)
        join_thread(spawn_thread(load_use_and_unload, nullptr));
}

static void do_nothing_in_child(void *unused)
{
    (void)unused;
}

TEST(host_may_fork_after_the_unloading)
{
    load_use_and_unload(nullptr);
    require_child_succeeds(do_nothing_in_child, nullptr);
}
