/* An OpenCL layer that sums the times of a process's kernels, on any driver.
 *
 *   cc -O2 -shared -fPIC kernel_time.c -o kernel_time.so
 *   OPENCL_LAYERS=$PWD/kernel_time.so KERNEL_TIMES=FILE PROGRAM
 *
 * It appends a line to FILE for each launch: the kernel's name, and its seconds by the device's clock.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The oldest launch is waited for once so many are newer. */
enum { PENDING = 4096 };

static cl_icd_dispatch ours, next;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    cl_event event;
    char name[128];
} launches[PENDING];
static size_t begun, ended;
static FILE *times;

static void end_oldest(void) {
    size_t at = ended++ % PENDING;
    cl_ulong start, end;
    cl_event event = launches[at].event;
    if (!next.clWaitForEvents(1, &event) &&
        !next.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) &&
        !next.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
        fprintf(times, "%s %.9f\n", launches[at].name, (end - start) * 1e-9);
    else
        fprintf(times, "%s nan\n", launches[at].name);
    next.clReleaseEvent(event);
}

static void end_all(void) {
    pthread_mutex_lock(&lock);
    while (ended < begun) end_oldest();
    pthread_mutex_unlock(&lock);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint count, const cl_event *waits, cl_event *wanted) {
    cl_event event;
    cl_int status = next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, &event);
    if (status) return status;
    if (wanted) next.clRetainEvent(*wanted = event);
    pthread_mutex_lock(&lock);
    /* It is registered after the driver's own handlers, so that it runs before them. */
    if (!begun) atexit(end_all);
    if (begun - ended == PENDING) end_oldest();
    size_t at = begun++ % PENDING;
    launches[at].event = event;
    if (next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof launches[at].name, launches[at].name, NULL))
        strcpy(launches[at].name, "unnamed");
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

static cl_command_queue queue(cl_context context, cl_device_id device, cl_command_queue_properties bits, cl_int *status) {
    return next.clCreateCommandQueue(context, device, bits | CL_QUEUE_PROFILING_ENABLE, status);
}

static cl_command_queue queue_with_list(cl_context context, cl_device_id device, const cl_queue_properties *list,
                                        cl_int *status) {
    cl_command_queue_properties bits = 0;
    for (; list && *list; list += 2)
        if (*list == CL_QUEUE_PROPERTIES) bits = list[1];
    return queue(context, device, bits, status);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && room < sizeof version)) return CL_INVALID_VALUE;
    if (value) memcpy(value, &version, sizeof version);
    if (size) *size = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *our_entries, const cl_icd_dispatch **table) {
    const char *path = getenv("KERNEL_TIMES");
    /* A process with two loaders keeps its first. */
    if (times || !path || !(times = fopen(path, "a"))) return CL_INVALID_VALUE;
    *our_entries = entries < sizeof ours / sizeof(void *) ? entries : sizeof ours / sizeof(void *);
    memcpy(&next, target, *our_entries * sizeof(void *));
    ours = next;
    ours.clEnqueueNDRangeKernel = launch;
    ours.clCreateCommandQueue = queue;
    ours.clCreateCommandQueueWithProperties = queue_with_list;
    *table = &ours;
    return CL_SUCCESS;
}
