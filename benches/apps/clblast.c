/* Products of matrices in both precisions, and the vector operations of an iterative solver. */
#include "device.h"

#include <clblast_c.h>

#define ROWS CLBlastLayoutRowMajor
#define PLAIN CLBlastTransposeNo

/* Checks a sum of `count` products of the noise, whose factors' indices rise by these steps. */
static void check_sum(double found, size_t count, size_t a, size_t a_step, size_t b, size_t b_step) {
    double expected = 0;
    for (size_t k = 0; k < count; k++) expected += (double)noise(a + k * a_step) * noise(b + k * b_step);
    CHECK(!(fabs(found - expected) < 1e-4 * (sqrt(count) + fabs(expected))));
}

int main(int argc, char **argv) {
    int on_gpu = open_device(argc, argv), rounds = on_gpu ? 20 : 4;
    size_t n = on_gpu ? 4096 : 1024, count = n * n;
    float *floats = malloc(count * sizeof *floats);
    double *doubles = malloc(count * sizeof *doubles);
    for (size_t at = 0; at < count; at++) doubles[at] = floats[at] = noise(at);
    cl_mem a = upload(floats, count * 4), c = upload(floats, count * 4);
    cl_mem wide_a = upload(doubles, count * 8), wide_c = upload(doubles, count * 8);

    for (int round = 0; round < rounds; round++) {
        CHECK(CLBlastSgemm(ROWS, PLAIN, PLAIN, n, n, n, 1, a, 0, n, a, 0, n, 0, c, 0, n, &queue, NULL));
        CHECK(CLBlastDgemm(ROWS, PLAIN, PLAIN, n, n, n, 1, wide_a, 0, n, wide_a, 0, n, 0, wide_c, 0, n, &queue, NULL));
    }
    download(c, floats, count * 4);
    download(wide_c, doubles, count * 8);
    for (size_t at = 0; at < count; at += count / 97) {
        check_sum(floats[at], n, at / n * n, 1, at % n, n);
        check_sum(doubles[at], n, at / n * n, 1, at % n, n);
    }

    /* The products and sums land in the first rows of `c`. */
    for (int round = 0; round < 25 * rounds; round++) {
        CHECK(CLBlastSaxpy(count, 0.5f, a, 0, 1, c, 0, 1, &queue, NULL));
        CHECK(CLBlastSgemv(ROWS, PLAIN, n, n, 1, a, 0, n, a, 0, 1, 0, c, 0, 1, &queue, NULL));
        CHECK(CLBlastSgemv(ROWS, CLBlastTransposeYes, n, n, 1, a, 0, n, a, 0, 1, 0, c, n, 1, &queue, NULL));
        CHECK(CLBlastSdot(count, c, 2 * n, a, 0, 1, a, 0, 1, &queue, NULL));
    }
    double last = floats[count - 1] + 12.5 * rounds * noise(count - 1);
    download(c, floats, count * 4);
    for (size_t at = 0; at < n; at += 37) {
        check_sum(floats[at], n, at * n, 1, 0, 1);
        check_sum(floats[n + at], n, at, n, 0, 1);
    }
    check_sum(floats[2 * n], count, 0, 1, 0, 1);
    CHECK(!(fabs(floats[count - 1] - last) < 0.1));
}
