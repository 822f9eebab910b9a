filch_add_test(elastic blocking.c growth.c retirement.c)

# The static library's calls can be redirected by the linker, under any sanitizer.
filch_add_test(refused-threads refused_threads.c LIBRARIES filch::filch-static)
target_link_options(test-refused-threads PRIVATE LINKER:--wrap=$<IF:$<BOOL:${WIN32}>,__imp__beginthreadex,pthread_create>)

filch_add_test(cgroup cgroup.c LIBRARIES filch-objects)
