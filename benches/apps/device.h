/* What the C workloads share. Each takes `cpu` or `gpu`, and exits with 1 on a wrong result. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void check(int status, const char *what) {
    if (status) {
        fprintf(stderr, "%s failed with %d\n", what, status);
        exit(1);
    }
}

#define CHECK(call) check(call, #call)

/* Returns whether it is a GPU. */
static inline int open_device(int argc, char **argv) {
    int on_gpu = argc > 1 && !strcmp(argv[1], "gpu");
    cl_int status;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, on_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    return on_gpu;
}

static inline cl_mem upload(void *host, size_t bytes) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, host, &status);
    check(status, "clCreateBuffer");
    return buffer;
}

static inline void download(cl_mem buffer, void *host, size_t bytes) {
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
}

/* From -1 to 1. */
static inline float noise(size_t index) { return (float)(int)((unsigned)(index * (index + 7)) * 2654435761u) / 0x1p31f; }
