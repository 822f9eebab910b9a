/* A tour is a round of the torture in which one client goes through the whole API once. The round
 * checks that each call ends in a proper error or a right result, and that nothing leaks. */
#ifndef TESTS_TOURS_H
#define TESTS_TOURS_H

#include "round.h"
#include "support/test.h"

enum { POOL_SHAPES = 4 };

struct plan plan_tour(int shape);
/* A hang is reported with the plan and the pools' state. */
struct totals play(const struct plan *plan);

#endif
