#include "pictures.h"

#include <err.h>
#include <jxl/decode.h>
#include <jxl/encode.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNELS = 3, HEADER_ROOM = 4096 };

static const JxlPixelFormat rgb = {CHANNELS, JXL_TYPE_UINT8, JXL_NATIVE_ENDIAN, 0};

static void require(bool holds, const char *step)
{
    if (!holds)
        errx(EXIT_FAILURE, "libjxl: %s failed", step);
}

static bytes allocate(size_t size)
{
    bytes made = {malloc(size), size};
    require(made.data, "allocating");
    return made;
}

bytes picture_encode(uint32_t side, picture_runner runner)
{
    bytes pixels = allocate((size_t)side * side * CHANNELS);
    for (size_t i = 0; i < pixels.size; i++) {
        size_t x = i / CHANNELS % side, y = i / CHANNELS / side;
        pixels.data[i] = (uint8_t)((x * x + y * (y + x * (i % CHANNELS))) / 64);
    }
    JxlBasicInfo info;
    JxlEncoderInitBasicInfo(&info);
    info.xsize = info.ysize = side;
    JxlColorEncoding colours;
    JxlColorEncodingSetToSRGB(&colours, JXL_FALSE);

    JxlEncoder *encoder = JxlEncoderCreate(nullptr);
    require(encoder, "making an encoder");
    if (runner.function)
        require(!JxlEncoderSetParallelRunner(encoder, runner.function, runner.opaque), "a runner");
    JxlEncoderFrameSettings *settings = JxlEncoderFrameSettingsCreate(encoder, nullptr);
    require(!JxlEncoderSetBasicInfo(encoder, &info) &&
                !JxlEncoderSetColorEncoding(encoder, &colours) &&
                !JxlEncoderFrameSettingsSetOption(settings, JXL_ENC_FRAME_SETTING_EFFORT, 4) &&
                !JxlEncoderAddImageFrame(settings, &rgb, pixels.data, pixels.size),
            "adding a frame");
    JxlEncoderCloseInput(encoder);

    bytes file = allocate(pixels.size + HEADER_ROOM);
    uint8_t *next = file.data;
    size_t room = file.size;
    require(JxlEncoderProcessOutput(encoder, &next, &room) == JXL_ENC_SUCCESS, "encoding");
    file.size -= room;
    JxlEncoderDestroy(encoder);
    free(pixels.data);
    return file;
}

bytes picture_decode(bytes file, uint32_t side, picture_runner runner)
{
    bytes pixels = allocate((size_t)side * side * CHANNELS);
    JxlDecoder *decoder = JxlDecoderCreate(nullptr);
    require(decoder, "making a decoder");
    if (runner.function)
        require(!JxlDecoderSetParallelRunner(decoder, runner.function, runner.opaque), "a runner");
    require(!JxlDecoderSubscribeEvents(decoder, JXL_DEC_FULL_IMAGE) &&
                !JxlDecoderSetInput(decoder, file.data, file.size) &&
                JxlDecoderProcessInput(decoder) == JXL_DEC_NEED_IMAGE_OUT_BUFFER &&
                !JxlDecoderSetImageOutBuffer(decoder, &rgb, pixels.data, pixels.size) &&
                JxlDecoderProcessInput(decoder) == JXL_DEC_FULL_IMAGE,
            "decoding");
    JxlDecoderDestroy(decoder);
    return pixels;
}

bool bytes_match(bytes actual, bytes expected)
{
    bool same = actual.size == expected.size && !memcmp(actual.data, expected.data, actual.size);
    free(actual.data);
    return same;
}
