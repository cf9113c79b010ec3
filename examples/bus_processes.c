/* cl_amd_bus_addressable_memory between processes: one draws 4K frames straight into the memory of another, which
 * checks each on its own device. Each has a surface whose marker the other signals. Only their addresses, and the
 * result, pass through the host. */
#include "example.h"
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FRAMES = 20, PIXELS = 3840 * 2160, FRAME_BYTES = 4 * PIXELS, RECEIPT_BYTES = 4096 };

static const char SOURCE[] = "kernel void draw(global uint *pixels, uint frame) {\n"
                             "  pixels[get_global_id(0)] = frame * get_global_id(0);\n"
                             "}\n"
                             "kernel void check(global const uint *pixels, uint frame, global uint *wrong) {\n"
                             "  if (pixels[get_global_id(0)] != frame * (uint)get_global_id(0)) atomic_inc(wrong);\n"
                             "}\n";

typedef struct {
  cl_mem own, other;
} Surfaces;

/* Makes a surface, and swaps its address for that of the other process. */
static Surfaces meet(Setup setup, int socket, size_t own_bytes, size_t other_bytes) {
  LOAD(setup, clEnqueueMakeBuffersResidentAMD);
  cl_bus_address_amd address;
  cl_mem own = CREATE(clCreateBuffer, setup.context, CL_MEM_BUS_ADDRESSABLE_AMD, own_bytes, NULL);
  CHECK(clEnqueueMakeBuffersResidentAMD(setup.queue, 1, &own, CL_TRUE, &address, 0, NULL, NULL));
  EXPECT(write(socket, &address, sizeof address) == sizeof address);
  EXPECT(read(socket, &address, sizeof address) == sizeof address);
  return (Surfaces){own, CREATE(clCreateBuffer, setup.context, CL_MEM_EXTERNAL_PHYSICAL_AMD, other_bytes, &address)};
}

static void run_on_frame(Setup setup, cl_kernel kernel, cl_mem pixels, cl_uint frame) {
  size_t items = PIXELS;
  CHECK(clSetKernelArg(kernel, 0, sizeof pixels, &pixels));
  CHECK(clSetKernelArg(kernel, 1, sizeof frame, &frame));
  CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

static void part(Setup setup, Surfaces surfaces, cl_kernel kernel) {
  CHECK(clFinish(setup.queue));
  clReleaseKernel(kernel);
  clReleaseMemObject(surfaces.other);
  clReleaseMemObject(surfaces.own);
  close_device(setup);
}

static void produce(int socket) {
  Setup setup = open_device(0);
  LOAD(setup, clEnqueueWaitSignalAMD);
  LOAD(setup, clEnqueueWriteSignalAMD);
  Surfaces surfaces = meet(setup, socket, RECEIPT_BYTES, FRAME_BYTES);
  cl_kernel draw = build_kernel(setup, SOURCE, "draw");
  for (cl_uint frame = 1; frame <= FRAMES; frame++) {
    run_on_frame(setup, draw, surfaces.other, frame);
    CHECK(clEnqueueWriteSignalAMD(setup.queue, surfaces.other, frame, 0, 0, NULL, NULL));
    CHECK(clEnqueueWaitSignalAMD(setup.queue, surfaces.own, frame, 0, NULL, NULL));
  }
  part(setup, surfaces, draw);
}

/* Returns how many pixels were wrong. */
static cl_uint consume(int socket) {
  Setup setup = open_device(0);
  LOAD(setup, clEnqueueWaitSignalAMD);
  LOAD(setup, clEnqueueWriteSignalAMD);
  Surfaces surfaces = meet(setup, socket, FRAME_BYTES, RECEIPT_BYTES);
  cl_uint wrong = 0;
  cl_mem count = CREATE(clCreateBuffer, setup.context, CL_MEM_COPY_HOST_PTR, sizeof wrong, &wrong);
  cl_kernel check_frame = build_kernel(setup, SOURCE, "check");
  CHECK(clSetKernelArg(check_frame, 2, sizeof count, &count));
  for (cl_uint frame = 1; frame <= FRAMES; frame++) {
    CHECK(clEnqueueWaitSignalAMD(setup.queue, surfaces.own, frame, 0, NULL, NULL));
    run_on_frame(setup, check_frame, surfaces.own, frame);
    CHECK(clEnqueueWriteSignalAMD(setup.queue, surfaces.other, frame, 0, 0, NULL, NULL));
  }
  CHECK(clEnqueueReadBuffer(setup.queue, count, CL_TRUE, 0, sizeof wrong, &wrong, 0, NULL, NULL));
  clReleaseMemObject(count);
  part(setup, surfaces, check_frame);
  return wrong;
}

int main(void) {
  int sockets[2], status;
  EXPECT(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets) == 0);
  /* A GPU's runtime does not survive a fork, so this comes before any OpenCL call. */
  pid_t producer = fork();
  EXPECT(producer >= 0);
  close(sockets[!producer]);
  if (producer == 0) {
    produce(sockets[0]);
    return 0;
  }
  EXPECT(consume(sockets[1]) == 0);
  EXPECT(waitpid(producer, &status, 0) == producer && status == 0);
  printf("bus_processes: all %d frames are right\n", FRAMES);
}
