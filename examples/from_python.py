#!/usr/bin/env python3
"""Drives filch through ctypes: tasks written in C, then in Python.

usage: from_python.py [PATH_OF_LIBFILCH]
"""
import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_void_p

FOREVER = 2**63 - 1

# CDLL, unlike PyDLL, lets go of the interpreter's lock while a call waits.
filch = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libfilch.so.0.2")
filch.filch_pool_create.argtypes = [POINTER(c_void_p), c_void_p]
filch.filch_pool_destroy.argtypes = [c_void_p]
filch.filch_async.argtypes = [c_void_p, POINTER(c_void_p), c_void_p, c_void_p]
filch.filch_future_get.argtypes = [c_void_p, POINTER(c_void_p), c_int64]
filch.filch_future_release.argtypes = [c_void_p]
filch.filch_future_release.restype = None
filch.filch_strerror.argtypes = [c_int]
filch.filch_strerror.restype = c_char_p


def check(status: int) -> None:
    if status != 0:
        raise OSError(-status, filch.filch_strerror(status).decode())


def start(pool: c_void_p, function: object, argument: object) -> c_void_p:
    """The function and its argument must stay alive until the task has run."""
    future = c_void_p()
    check(filch.filch_async(pool, byref(future), function, argument))
    return future


def collect(future: c_void_p) -> int:
    result = c_void_p()
    try:
        check(filch.filch_future_get(future, byref(result), FOREVER))
    finally:
        filch.filch_future_release(future)
    return result.value or 0


def main() -> None:
    pool = c_void_p()
    check(filch.filch_pool_create(byref(pool), None))
    try:
        # C functions run in parallel.
        words = [b"work", b"stealing", b"runtime"]
        futures = [start(pool, ctypes.CDLL(None).strlen, word) for word in words]
        print("lengths:", *map(collect, futures))

        # Python functions take turns on the interpreter's lock, except while they wait.
        square = ctypes.CFUNCTYPE(c_void_p, c_void_p)(lambda n: n * n)
        futures = [start(pool, square, n) for n in range(1, 101)]
        print("sum of squares:", sum(map(collect, futures)))
    finally:
        # No worker may be in Python code when the interpreter ends.
        check(filch.filch_pool_destroy(pool))


if __name__ == "__main__":
    main()
