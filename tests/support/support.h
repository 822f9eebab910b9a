/* Everything that a test written in C needs. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "support/aligned.h"
#include "support/allocator.h"
#include "support/pools.h"
#include "support/process.h"
#include "support/records.h"
#include "support/test.h"
#include "support/waiting.h"

#endif
