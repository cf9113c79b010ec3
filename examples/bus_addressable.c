/* cl_amd_bus_addressable_memory: a producer writes frames straight into a consumer's memory and signals each one.
 * They share nothing but a bus address. */
#include "example.h"

enum { FRAMES = 4, PIXELS = 4096 };

static const char SOURCE[] = "kernel void draw(global int *frames, int frame) {\n"
                             "  frames[frame * get_global_size(0) + get_global_id(0)] = frame + get_global_id(0);\n"
                             "}\n";

int main(void) {
  static int frames[FRAMES][PIXELS];
  Setup consumer = open_device(0), producer = open_device(1);
  LOAD(consumer, clEnqueueMakeBuffersResidentAMD);
  LOAD(consumer, clEnqueueWaitSignalAMD);
  LOAD(producer, clEnqueueWriteSignalAMD);

  cl_bus_address_amd address;
  cl_mem surface = CREATE(clCreateBuffer, consumer.context, CL_MEM_BUS_ADDRESSABLE_AMD, sizeof frames, NULL);
  CHECK(clEnqueueMakeBuffersResidentAMD(consumer.queue, 1, &surface, CL_TRUE, &address, 0, NULL, NULL));

  /* The consumer queues all its work before any frame exists. */
  for (int frame = 0; frame < FRAMES; frame++) {
    CHECK(clEnqueueWaitSignalAMD(consumer.queue, surface, frame + 1, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(consumer.queue, surface, CL_FALSE, frame * sizeof frames[0], sizeof frames[0],
                              frames[frame], 0, NULL, NULL));
  }

  cl_mem window = CREATE(clCreateBuffer, producer.context, CL_MEM_EXTERNAL_PHYSICAL_AMD, sizeof frames, &address);
  cl_kernel draw = build_kernel(producer, SOURCE, "draw");
  CHECK(clSetKernelArg(draw, 0, sizeof window, &window));
  for (int frame = 0; frame < FRAMES; frame++) {
    size_t pixels = PIXELS;
    CHECK(clSetKernelArg(draw, 1, sizeof frame, &frame));
    CHECK(clEnqueueNDRangeKernel(producer.queue, draw, 1, NULL, &pixels, NULL, 0, NULL, NULL));
    CHECK(clEnqueueWriteSignalAMD(producer.queue, window, frame + 1, 0, 0, NULL, NULL));
  }
  CHECK(clFlush(producer.queue));
  CHECK(clFinish(consumer.queue));

  for (int frame = 0; frame < FRAMES; frame++)
    for (int pixel = 0; pixel < PIXELS; pixel++)
      EXPECT(frames[frame][pixel] == frame + pixel);
  printf("bus_addressable: all %d frames are right\n", FRAMES);

  clReleaseKernel(draw);
  clReleaseMemObject(window);
  clReleaseMemObject(surface);
  close_device(producer);
  close_device(consumer);
}
