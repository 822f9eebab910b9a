/** @file
 * filch for C++17 and later: a thin layer over the C library, which does all the scheduling.
 *
 * An exception that leaves a callable is carried to whoever waits for it, and never unwinds through
 * the library. An error of the library is thrown as a `std::system_error` with its errno value.
 */
#ifndef FILCH_HPP
#define FILCH_HPP

#include <filch.h>
#include <filch/cpp/coroutine.hpp>
#include <filch/cpp/future.hpp>
#include <filch/cpp/graph.hpp>
#include <filch/cpp/group.hpp>
#include <filch/cpp/join.hpp>
#include <filch/cpp/loops.hpp>
#include <filch/cpp/pool.hpp>
#include <filch/cpp/promise.hpp>
#include <filch/cpp/sort.hpp>
#include <filch/cpp/when.hpp>

#endif
