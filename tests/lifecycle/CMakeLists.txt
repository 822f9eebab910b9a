filch_add_test(lifecycle pause.c shutdown.c shutdown_races.c wait.c)
