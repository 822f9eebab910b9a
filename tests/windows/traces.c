/* Trace files. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char path[] = "windows-trace.json";

static void require_whole_trace(void)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    text[size] = '\0';
    REQUIRE(strstr(text, "\"marked\"") && !strchr(text, '\r'));
    long depth = 0;
    for (const char *at = text; *at; at++)
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    REQUIRE_EQ(depth, 0);
    REQUIRE_OK(remove(path));
}

static void run_marked_task(void)
{
    REQUIRE_OK(
        filch_submit_with(nullptr, do_nothing, nullptr, &(filch_task_options){.name = "marked"}));
    settle(nullptr);
}

static void exit_while_tracing(void *unused)
{
    static gate closed = GATE_CLOSED;
    (void)unused;
    setenv("FILCH_TRACE", path, 1);
    run_marked_task();
    occupy(nullptr, &closed, 1);
    exit(0);
}

/* By then Windows has ended every other thread. */
TEST(trace_is_finished_at_exit)
{
    require_child_succeeds(exit_while_tracing, nullptr);
    require_whole_trace();
}

TEST(file_that_is_being_written_is_left_alone)
{
    FILE *other = fopen(path, "wb");
    REQUIRE_EQ(filch_trace_start(path, nullptr), -EBUSY);
    fclose(other);
    REQUIRE_EQ(filch_trace_start("no/such/folder.json", nullptr), -ENOENT);

    REQUIRE_OK(filch_trace_start(path, nullptr));
    REQUIRE(!fopen(path, "wb"));
    run_marked_task();
    REQUIRE_OK(filch_trace_stop());
    require_whole_trace();
}
