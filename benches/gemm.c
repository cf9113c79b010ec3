/* Times CLBlast's SGEMM and DGEMM on the loader's one platform, and prints rows as clbench does.
 *
 *   cc -O2 gemm.c -o gemm -lOpenCL -l:libclblast.so.1
 *   gemm cpu|gpu
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "timing.h"

enum { ROW_MAJOR = 101, AS_IT_IS = 111, RUNS = 9 };

#define GEMM(NAME, T)                                                                                                  \
    int NAME(int layout, int a_turned, int b_turned, size_t m, size_t n, size_t k, T alpha, cl_mem a, size_t a_start,  \
             size_t a_row, cl_mem b, size_t b_start, size_t b_row, T beta, cl_mem c, size_t c_start, size_t c_row,     \
             cl_command_queue *queue, cl_event *event)
GEMM(CLBlastSgemm, float);
GEMM(CLBlastDgemm, double);

static void check(int status, const char *what) {
    if (status) {
        fprintf(stderr, "%s failed with %d\n", what, status);
        exit(1);
    }
}

static void measure(cl_context context, cl_command_queue queue, size_t n, int is_double) {
    size_t bytes = n * n * (is_double ? 8 : 4);
    void *host = malloc(bytes);
    for (size_t i = 0; i < n * n; i++) {
        if (is_double) ((double *)host)[i] = i * 7 % 13;
        else ((float *)host)[i] = i * 7 % 13;
    }
    cl_mem m[3];
    cl_int status;
    for (int i = 0; i < 3; i++) {
        m[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, host, &status);
        check(status, "clCreateBuffer");
    }
    double times[RUNS], sum = 0;
    for (int run = 0; run < RUNS; run++) {
        double start = now();
#define ARGUMENTS ROW_MAJOR, AS_IT_IS, AS_IT_IS, n, n, n, 1, m[0], 0, n, m[1], 0, n, 0, m[2], 0, n, &queue, NULL
        check(is_double ? CLBlastDgemm(ARGUMENTS) : CLBlastSgemm(ARGUMENTS), "GEMM");
        check(clFinish(queue), "clFinish");
        times[run] = now() - start;
    }
    check(clEnqueueReadBuffer(queue, m[2], CL_TRUE, 0, bytes, host, 0, NULL, NULL), "clEnqueueReadBuffer");
    for (size_t i = 0; i < n * n; i++) sum += (is_double ? ((double *)host)[i] : ((float *)host)[i]) * (1 + i % 251);
    printf("clblast/%s %.9g %.12g\n", is_double ? "dgemm" : "sgemm", median(times, RUNS), sum);
    for (int i = 0; i < 3; i++) clReleaseMemObject(m[i]);
    free(host);
}

int main(int argc, char **argv) {
    int on_gpu = argc > 1 && !strcmp(argv[1], "gpu");
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, on_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &device, NULL), "clGetDeviceIDs");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    measure(context, queue, on_gpu ? 4096 : 1024, 0);
    measure(context, queue, on_gpu ? 4096 : 1024, 1);
    return 0;
}
