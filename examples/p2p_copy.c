/* cl_amd_copy_buffer_p2p: copies a buffer from one context to another, on a second device if there is one. */
#include "example.h"

enum { COUNT = 1 << 20 };

int main(void) {
  static int sent[COUNT], received[COUNT];
  Setup from = open_device(0), to = open_device(1);
  LOAD(from, clEnqueueCopyBufferP2PAMD);

  cl_uint peers;
  CHECK(clGetDeviceInfo(from.device, CL_DEVICE_NUM_P2P_DEVICES_AMD, sizeof peers, &peers, NULL));
  printf("The first device reaches %u others directly; copies to the rest are staged.\n", peers);

  for (int i = 0; i < COUNT; i++)
    sent[i] = 7 * i;
  cl_mem source = CREATE(clCreateBuffer, from.context, CL_MEM_COPY_HOST_PTR, sizeof sent, sent);
  cl_mem target = CREATE(clCreateBuffer, to.context, 0, sizeof sent, NULL);
  CHECK(clEnqueueCopyBufferP2PAMD(from.queue, source, target, 0, 0, sizeof sent, 0, NULL, NULL));
  CHECK(clFinish(from.queue));
  CHECK(clEnqueueReadBuffer(to.queue, target, CL_TRUE, 0, sizeof received, received, 0, NULL, NULL));

  for (int i = 0; i < COUNT; i++)
    EXPECT(received[i] == sent[i]);
  printf("p2p_copy: all %d values arrived\n", COUNT);

  clReleaseMemObject(source);
  clReleaseMemObject(target);
  close_device(from);
  close_device(to);
}
