# Each example is a program that the tests run.
include(Languages.cmake)
