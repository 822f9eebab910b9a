/* All that filch asks of liburcu. no_urcu.c takes the place of urcu.c in a build without it. */
#ifndef FILCH_MEMORY_URCU_H
#define FILCH_MEMORY_URCU_H

bool urcu_is_usable(void);
/* Takes the locks that a thread's first section would. */
void urcu_register_thread(void);
void urcu_read_begin(void);
void urcu_read_end(void);
void urcu_synchronize(void);
/* In a forked child: keeps the calling thread out of liburcu, even as it ends. */
void urcu_after_fork(void);

#endif
