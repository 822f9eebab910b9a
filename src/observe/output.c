#include "observe/output.h"

#include "base/utf8.h"
#include "platform/files.h"

int output_flush(struct output *out)
{
    if (!out->error && out->used)
        out->error = file_write(out->file, out->buffer, out->used);
    out->used = 0;
    return out->error;
}

static inline void put_digits(struct output *out, uint64_t number, unsigned base, size_t fewest)
{
    char digits[20];
    size_t count = 0;
    for (; number || count < fewest; number /= base)
        digits[sizeof digits - ++count] = "0123456789abcdef"[number % base];
    put_bytes(out, digits + sizeof digits - count, count);
}

void put_number(struct output *out, uint64_t number)
{
    put_digits(out, number, 10, 1);
}

void put_hex(struct output *out, uint64_t number)
{
    put(out, "0x");
    put_digits(out, number, 16, 1);
}

void put_thousandths(struct output *out, uint64_t number)
{
    put_number(out, number / 1000);
    put(out, ".");
    put_digits(out, number % 1000, 10, 3);
}

void put_escaped(struct output *out, const char *text, size_t most)
{
    for (const char *end = text + strnlen(text, most); text < end;) {
        uint32_t character;
        size_t length = utf8_decode((const unsigned char *)text, (size_t)(end - text), &character);
        if (!length) {
            put(out, "\xef\xbf\xbd");
        } else if (character < 0x20 || (character >= 0x7f && character < 0xa0)) {
            put(out, "\\u");
            put_digits(out, character, 16, 4);
        } else {
            if (character == '"' || character == '\\')
                put(out, "\\");
            put_bytes(out, text, length);
        }
        text += length ? length : 1;
    }
}

void put_quoted(struct output *out, const char *text, size_t most)
{
    put(out, "\"");
    put_escaped(out, text, most);
    put(out, "\"");
}

void put_code(struct output *out, const struct code_place *place)
{
    if (place->file[0]) {
        put_escaped(out, place->file, sizeof place->file);
        put(out, "+");
    }
    put_hex(out, place->offset);
}
