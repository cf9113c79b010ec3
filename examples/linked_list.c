/* cl_ext_buffer_device_address: a kernel follows a list whose nodes are separate buffers. */
#include "example.h"

enum { NODES = 10 };

typedef struct {
  cl_mem_device_address_ext next;
  cl_long value;
} Node;

static const char SOURCE[] = "typedef struct Node { global struct Node *next; long value; } Node;\n"
                             "kernel void sum(global const Node *node, global long *total) {\n"
                             "  for (*total = 0; node; node = node->next) *total += node->value;\n"
                             "}\n";

int main(void) {
  Setup setup = open_device(0);
  LOAD(setup, clSetKernelArgDevicePointerEXT);

  const cl_mem_properties fixed[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
  cl_mem nodes[NODES];
  cl_mem_device_address_ext addresses[NODES];
  for (int i = 0; i < NODES; i++) {
    Node node = {i ? addresses[i - 1] : 0, i + 1};
    nodes[i] = CREATE(clCreateBufferWithProperties, setup.context, fixed, CL_MEM_COPY_HOST_PTR, sizeof node, &node);
    CHECK(clGetMemObjectInfo(nodes[i], CL_MEM_DEVICE_ADDRESS_EXT, sizeof addresses[i], &addresses[i], NULL));
  }

  cl_long total;
  size_t one = 1;
  cl_mem result = CREATE(clCreateBuffer, setup.context, 0, sizeof total, NULL);
  cl_kernel sum = build_kernel(setup, SOURCE, "sum");
  CHECK(clSetKernelArgDevicePointerEXT(sum, 0, addresses[NODES - 1]));
  CHECK(clSetKernelArg(sum, 1, sizeof result, &result));
  /* The driver has to know of the buffers that no argument names. */
  CHECK(clSetKernelExecInfo(sum, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, sizeof addresses, addresses));
  CHECK(clEnqueueNDRangeKernel(setup.queue, sum, 1, NULL, &one, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(setup.queue, result, CL_TRUE, 0, sizeof total, &total, 0, NULL, NULL));
  EXPECT(total == NODES * (NODES + 1) / 2);
  printf("linked_list: the %d nodes sum to %ld\n", NODES, (long)total);

  for (int i = 0; i < NODES; i++)
    clReleaseMemObject(nodes[i]);
  clReleaseMemObject(result);
  clReleaseKernel(sum);
  close_device(setup);
}
