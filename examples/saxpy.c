/* y = a * x + y on the first OpenCL device, with the result checked. Nothing here is special to FerriCL.
 *
 *   cc -Ivendor-headers examples/saxpy.c -o saxpy -lOpenCL && ferricl run -- ./saxpy
 */
#include "example.h"

enum { COUNT = 1 << 20 };

static const char SOURCE[] = "kernel void saxpy(float a, global const float *x, global float *y) {\n"
                             "  size_t i = get_global_id(0);\n"
                             "  y[i] += a * x[i];\n"
                             "}\n";

int main(void) {
  static float x[COUNT], y[COUNT];
  for (int i = 0; i < COUNT; i++) {
    x[i] = i;
    y[i] = 1;
  }

  Setup setup = open_device(0);
  cl_kernel kernel = build_kernel(setup, SOURCE, "saxpy");
  cl_mem x_buffer = CREATE(clCreateBuffer, setup.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof x, x);
  cl_mem y_buffer = CREATE(clCreateBuffer, setup.context, CL_MEM_COPY_HOST_PTR, sizeof y, y);
  float a = 3;
  size_t items = COUNT;
  CHECK(clSetKernelArg(kernel, 0, sizeof a, &a));
  CHECK(clSetKernelArg(kernel, 1, sizeof x_buffer, &x_buffer));
  CHECK(clSetKernelArg(kernel, 2, sizeof y_buffer, &y_buffer));
  CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(setup.queue, y_buffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL));

  for (int i = 0; i < COUNT; i++)
    EXPECT(y[i] == a * i + 1);
  printf("saxpy: all %d results are right\n", COUNT);

  clReleaseMemObject(x_buffer);
  clReleaseMemObject(y_buffer);
  clReleaseKernel(kernel);
  close_device(setup);
}
