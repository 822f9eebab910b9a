/* Holding threads up at random, to widen the windows of races. */
#ifndef TORTURE_DELAYS_H
#define TORTURE_DELAYS_H

#include "dice.h"

enum { MICROSECONDS = 1000, MILLISECONDS = 1000000, SECONDS = 1000000000 };

int64_t now_ns(void);
void sleep_ns(int64_t span);

/* Picks, for the time to come, how often any site delays and a few sites that delay far more often:
 * a narrow race needs one thread to stop at one place while the others run at full speed. */
void delays_plan(dice *d);
void delays_stop(void);

/* Spins, yields or sleeps for a moment. */
void delay(dice *d);

#endif
