/* A count that every kind of cancellation raises; task/scope.h says how it is used. */
#ifndef FILCH_BASE_CANCEL_EPOCH_H
#define FILCH_BASE_CANCEL_EPOCH_H

#include "base/atomics.h"

extern INTERNAL _Atomic(uint64_t) cancel_epoch;

#endif
