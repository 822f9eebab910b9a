/* Windows changes line ends in the standard streams, unless it is told not to. */
#ifndef BINARY_H
#define BINARY_H

#include <stdio.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#define make_binary(stream) _setmode(_fileno(stream), _O_BINARY)
#else
#define make_binary(stream) (void)(stream)
#endif

#endif
