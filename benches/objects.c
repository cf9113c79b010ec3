/* objects ROW COUNT: makes, uses and releases so many objects of one kind on the first device, for growth.py. */
#include "../examples/example.h"

#include <string.h>

enum { PIECE = 128 };

static const cl_uint one = 1;

static cl_mem buffer_of(Setup setup, size_t bytes) { return CREATE(clCreateBuffer, setup.context, 0, bytes, NULL); }

static void fill(cl_command_queue queue, cl_mem buffer, size_t offset, cl_uint count, const cl_event *waits) {
  CHECK(clEnqueueFillBuffer(queue, buffer, &one, sizeof one, offset, sizeof one, count, waits, NULL));
}

/* Things are let go oldest first, which is the worst order for a list that is searched from its end. */
static void mappings(Setup setup, int count, void **all) {
  cl_mem buffer = buffer_of(setup, count * PIECE);
  for (int i = 0; i < count; i++)
    all[i] = CREATE(clEnqueueMapBuffer, setup.queue, buffer, CL_FALSE, CL_MAP_READ, i * PIECE, 4, 0, NULL, NULL);
  for (int i = 0; i < count; i++)
    CHECK(clEnqueueUnmapMemObject(setup.queue, buffer, all[i], 0, NULL, NULL));
}

static void svm_mappings(Setup setup, int count, void **all) {
  char *base = all[0] = clSVMAlloc(setup.context, 0, count * PIECE, 0);
  for (int i = 0; i < count; i++)
    CHECK(clEnqueueSVMMap(setup.queue, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, base + i * PIECE, 4, 0, NULL, NULL));
  for (int i = 0; i < count; i++)
    CHECK(clEnqueueSVMUnmap(setup.queue, base + i * PIECE, 0, NULL, NULL));
}

/* Each has a gap after it, so that the buffer's bytes lie in as many runs. */
static void sub_buffers(Setup setup, int count, void **all) {
  cl_mem buffer = buffer_of(setup, count * PIECE);
  for (int i = 0; i < count; i++) {
    cl_buffer_region region = {i * PIECE, 4};
    fill(setup.queue, all[i] = CREATE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region), 0, 0, NULL);
  }
  for (int i = 0; i < count; i++)
    CHECK(clReleaseMemObject(all[i]));
}

static void buffers(Setup setup, int count, void **all) {
  for (int i = 0; i < count; i++)
    fill(setup.queue, all[i] = buffer_of(setup, PIECE), 0, 0, NULL);
  CHECK(clFinish(setup.queue));
  for (int i = 0; i < count; i++)
    CHECK(clReleaseMemObject(all[i]));
}

static void allocations(Setup setup, int count, void **all) {
  LOAD(setup, clDeviceMemAllocINTEL);
  LOAD(setup, clMemBlockingFreeINTEL);
  for (int i = 0; i < count; i++)
    all[i] = CREATE(clDeviceMemAllocINTEL, setup.context, setup.device, NULL, PIECE, 0);
  for (int i = 0; i < count; i++)
    CHECK(clMemBlockingFreeINTEL(setup.context, all[i]));
}

static void wait_list(Setup setup, int count, void **all) {
  for (int i = 0; i < count; i++)
    all[i] = CREATE(clCreateUserEvent, setup.context);
  fill(setup.queue, buffer_of(setup, 4), 0, count, (cl_event *)all);
  for (int i = 0; i < count; i++)
    CHECK(clSetUserEventStatus(all[i], CL_COMPLETE));
  CHECK(clWaitForEvents(count, (cl_event *)all));
}

/* Older headers declare other parameters for these functions. */
static void command_buffer(Setup setup, int count, void **all) {
  typedef void *(*clCreateCommandBufferKHR_fn)(cl_uint, const cl_command_queue *, const void *, cl_int *);
  typedef cl_int (*clCommandFillBufferKHR_fn)(void *, void *, const void *, cl_mem, const void *, size_t, size_t, size_t,
                                              cl_uint, const cl_uint *, cl_uint *, void *);
  typedef cl_int (*clFinalizeCommandBufferKHR_fn)(void *);
  typedef cl_int (*clEnqueueCommandBufferKHR_fn)(cl_uint, void *, void *, cl_uint, const cl_event *, cl_event *);
  LOAD(setup, clCreateCommandBufferKHR);
  LOAD(setup, clCommandFillBufferKHR);
  LOAD(setup, clFinalizeCommandBufferKHR);
  LOAD(setup, clEnqueueCommandBufferKHR);
  void *recording = all[0] = CREATE(clCreateCommandBufferKHR, 1, &setup.queue, NULL);
  cl_mem buffer = buffer_of(setup, count * PIECE);
  for (cl_uint i = 0, last; i < (cl_uint)count; i++)
    CHECK(clCommandFillBufferKHR(recording, NULL, NULL, buffer, &one, 4, i * PIECE, 4, i > 0, i ? &last : NULL, &last,
                                 NULL));
  CHECK(clFinalizeCommandBufferKHR(recording));
  for (int replay = 0; replay < 3; replay++)
    CHECK(clEnqueueCommandBufferKHR(0, NULL, recording, 0, NULL, NULL));
}

/* All are held at once, in a queue that is out of order. */
static void queue_barriers(Setup setup, int count, void **all) {
  const cl_queue_properties any_order[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  cl_command_queue queue = all[0] = CREATE(clCreateCommandQueueWithProperties, setup.context, setup.device, any_order);
  cl_event gate = CREATE(clCreateUserEvent, setup.context);
  cl_mem buffer = buffer_of(setup, 4);
  for (int i = 0; i < count; i++) {
    fill(queue, buffer, 0, 1, &gate);
    CHECK(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
  }
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clFinish(queue));
}

static void queues(Setup setup, int count, void **all) {
  cl_event gate = CREATE(clCreateUserEvent, setup.context);
  cl_mem buffer = buffer_of(setup, count * 4);
  for (int i = 0; i < count; i++)
    fill(all[i] = CREATE(clCreateCommandQueueWithProperties, setup.context, setup.device, NULL), buffer, i * 4, 1, &gate);
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  for (int i = 0; i < count; i++)
    CHECK(clReleaseCommandQueue(all[i]));
}

static const struct {
  const char *name;
  void (*run)(Setup setup, int count, void **all);
} rows[] = {
    {"mappings", mappings},
    {"svm-mappings", svm_mappings},
    {"sub-buffers", sub_buffers},
    {"buffers", buffers},
    {"allocations", allocations},
    {"wait-list", wait_list},
    {"command-buffer", command_buffer},
    {"queue-barriers", queue_barriers},
    {"queues", queues},
};

int main(int argc, char **argv) {
  for (size_t row = 0; argc == 3 && row < sizeof rows / sizeof *rows; row++)
    if (!strcmp(argv[1], rows[row].name)) {
      Setup setup = open_device(0);
      int count = atoi(argv[2]);
      rows[row].run(setup, count, calloc(count, sizeof(void *)));
      CHECK(clFinish(setup.queue));
      return 0;
    }
  fputs("usage: objects ROW COUNT\n", stderr);
  return 2;
}
