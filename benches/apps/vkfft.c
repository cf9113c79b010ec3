#include "fft.h"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

static VkFFTApplication application;

static void plan(Shape shape, cl_mem *data, size_t bytes) {
    static uint64_t size;
    if (size) deleteVkFFT(&application);
    size = bytes;
    application = (VkFFTApplication){0};
    VkFFTConfiguration wanted = {
        .FFTdim = shape.dimensions, .size = {shape.sides[0], shape.sides[1], shape.sides[2]},
        .numberBatches = shape.batch, .normalize = 1,
        .platform = &platform, .device = &device, .context = &context, .buffer = data, .bufferSize = &size,
    };
    CHECK(initializeVkFFT(&application, wanted));
}

static void transform(int is_inverse, cl_mem *data) {
    CHECK(VkFFTAppend(&application, is_inverse ? 1 : -1, &(VkFFTLaunchParams){.commandQueue = &queue, .buffer = data}));
}
