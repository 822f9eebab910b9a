filch_add_test(lifecycle closing.c pause.c shutdown.c shutdown_races.c wait.c)
