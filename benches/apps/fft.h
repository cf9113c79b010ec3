/* The work that both FFT libraries get: transforms of complex floats, in place, there and back. */
#include "device.h"

#include <complex.h>

typedef struct {
    size_t dimensions, sides[3], batch;
} Shape;

static void plan(Shape shape, cl_mem *data, size_t bytes);
/* The inverse divides by the size. */
static void transform(int is_inverse, cl_mem *data);

/* One frequency of the last member of the batch, by the definition. */
static double complex direct(Shape shape, const float complex *signal, size_t frequency) {
    size_t x = shape.sides[0], y = shape.sides[1], z = shape.sides[2];
    double complex sum = 0, step = cexp(-2 * M_PI * I * (frequency % x) / x);
    for (size_t row = 0; row < y * z; row++) {
        double turns = (double)(row % y * (frequency / x % y)) / y + (double)(row / y * (frequency / x / y)) / z;
        double complex phase = cexp(-2 * M_PI * I * turns);
        for (size_t at = 0; at < x; at++, phase *= step) sum += signal[row * x + at] * phase;
    }
    return sum;
}

static void run(Shape shape, int rounds) {
    size_t size = shape.sides[0] * shape.sides[1] * shape.sides[2], count = size * shape.batch, last = count - size;
    size_t bytes = count * sizeof(float complex);
    float complex *signal = malloc(bytes), *found = malloc(bytes);
    for (size_t at = 0; at < count; at++) signal[at] = noise(2 * at) + noise(2 * at + 1) * I;
    cl_mem data = upload(signal, bytes);
    plan(shape, &data, bytes);
    for (int round = 0; round < rounds; round++) {
        transform(0, &data);
        if (round == rounds - 1) download(data, found, bytes);
        transform(1, &data);
    }
    for (size_t frequency = size / 7; frequency < size; frequency += size / 3)
        CHECK(!(cabs(found[last + frequency] - direct(shape, signal + last, frequency)) < 2e-2 * sqrt(size)));
    download(data, found, bytes);
    for (size_t at = 0; at < count; at += 13) CHECK(!(cabsf(found[at] - signal[at]) < 2e-2f));
    clReleaseMemObject(data);
    free(signal);
    free(found);
}

int main(int argc, char **argv) {
    int on_gpu = open_device(argc, argv);
    size_t more = on_gpu ? 16 : 1;
    Shape shapes[] = {{1, {1024, 1, 1}, 1024 * more}, {1, {1000, 1, 1}, 1024 * more}, {2, {1024, 1024, 1}, more},
                      {3, {128, 128, 64}, more}};
    for (size_t at = 0; at < sizeof shapes / sizeof *shapes; at++) run(shapes[at], on_gpu ? 200 : 10);
}
