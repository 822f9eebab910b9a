/* Names from users may hold any bytes. */
#ifndef FILCH_BASE_UTF8_H
#define FILCH_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* Returns the length of the first character, or 0 if it is not well-formed UTF-8. */
static inline size_t utf8_decode(const unsigned char *bytes, size_t size, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > size)
        return 0;
    *character &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = *character >= 0xd800 && *character <= 0xdfff;
    return *character < smallest[length] || *character > 0x10ffff || is_surrogate ? 0 : length;
}

#endif
