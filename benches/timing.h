/* The clock and the median that the benchmarks share. */
#include <stdlib.h>
#include <time.h>

static inline double clock_s(clockid_t id) {
    struct timespec time;
    clock_gettime(id, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static inline double now(void) { return clock_s(CLOCK_MONOTONIC); }

static inline int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the values. */
static inline double median(double *values, int count) {
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}
