/* Measures memory that is used by address, on the first device:
 *   - a streaming kernel over each kind, as a ratio to its speed over an ordinary buffer;
 *   - a lookup of a random interior pointer among 100,000 live allocations, as a ratio to one among 1,000. */
#include "../examples/example.h"
#include "timing.h"

enum { RUNS = 21, LOOKUPS = 1 << 19, FEW = 1000, MANY = 100000 };

static double stream(Setup setup, cl_kernel kernel, size_t items) {
  double times[RUNS];
  for (int run = 0; run < RUNS; run++) {
    double start = now();
    CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    CHECK(clFinish(setup.queue));
    times[run] = now() - start;
  }
  return median(times, RUNS);
}

static void time_streaming(Setup setup) {
  LOAD(setup, clDeviceMemAllocINTEL);
  LOAD(setup, clSharedMemAllocINTEL);
  LOAD(setup, clEnqueueMigrateMemINTEL);
  LOAD(setup, clSetKernelArgMemPointerINTEL);
  LOAD(setup, clSetKernelArgDevicePointerEXT);
  const size_t bytes = 512 << 20, items = bytes / 16;
  const cl_mem_properties fixed[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
  cl_kernel kernel = build_kernel(setup, "kernel void k(global uint4 *p) { p[get_global_id(0)] += 1; }", "k");

  cl_mem plain = CREATE(clCreateBuffer, setup.context, 0, bytes, NULL);
  CHECK(clSetKernelArg(kernel, 0, sizeof plain, &plain));
  double reference = stream(setup, kernel, items);
  printf("ordinary buffer        %8.1f GB/s\n", 2e-9 * bytes / reference);

  void *svm = clSVMAlloc(setup.context, 0, bytes, 0);
  EXPECT(svm != NULL);
  CHECK(clSetKernelArgSVMPointer(kernel, 0, svm));
  printf("coarse SVM             %8.2f\n", reference / stream(setup, kernel, items));

  CHECK(clSetKernelArgMemPointerINTEL(kernel, 0, CREATE(clDeviceMemAllocINTEL, setup.context, setup.device, NULL, bytes, 0)));
  printf("device USM             %8.2f\n", reference / stream(setup, kernel, items));

  void *shared = CREATE(clSharedMemAllocINTEL, setup.context, setup.device, NULL, bytes, 0);
  CHECK(clEnqueueMigrateMemINTEL(setup.queue, shared, bytes, 0, 0, NULL, NULL));
  CHECK(clSetKernelArgMemPointerINTEL(kernel, 0, shared));
  printf("shared USM             %8.2f\n", reference / stream(setup, kernel, items));

  cl_mem_device_address_ext address;
  cl_mem pinned = CREATE(clCreateBufferWithProperties, setup.context, fixed, 0, bytes, NULL);
  CHECK(clGetMemObjectInfo(pinned, CL_MEM_DEVICE_ADDRESS_EXT, sizeof address, &address, NULL));
  CHECK(clSetKernelArgDevicePointerEXT(kernel, 0, address));
  printf("device-address buffer  %8.2f\n", reference / stream(setup, kernel, items));
}

/* The pointers are drawn beforehand, so that only the driver's work is timed. */
static double look_up(Setup setup, char **bases, int count) {
  LOAD(setup, clGetMemAllocInfoINTEL);
  static char *wanted[LOOKUPS];
  for (int i = 0; i < LOOKUPS; i++)
    wanted[i] = bases[random() % count];
  double times[RUNS];
  for (int run = 0; run < RUNS; run++) {
    double start = now();
    for (int i = 0; i < LOOKUPS; i++) {
      char *base;
      CHECK(clGetMemAllocInfoINTEL(setup.context, wanted[i] + 100, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof base, &base, NULL));
      EXPECT(base == wanted[i]);
    }
    times[run] = (now() - start) / LOOKUPS;
  }
  return median(times, RUNS);
}

static void time_lookups(Setup setup) {
  LOAD(setup, clDeviceMemAllocINTEL);
  static char *bases[MANY];
  double few = 0;
  for (int i = 0; i < MANY; i++) {
    bases[i] = CREATE(clDeviceMemAllocINTEL, setup.context, setup.device, NULL, 256, 0);
    if (i + 1 == FEW)
      few = look_up(setup, bases, FEW);
  }
  double many = look_up(setup, bases, MANY);
  printf("lookup among %d: %.0f ns; among %d: %.0f ns; ratio %.2f\n", FEW, few * 1e9, MANY, many * 1e9, many / few);
}

int main(void) {
  Setup setup = open_device(0);
  time_lookups(setup);
  time_streaming(setup);
}
