/* What the C examples share: error checks, and opening a device. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext_ferricl.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(cl_int status, const char *what) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "%s failed (%d)\n", what, status);
    exit(1);
  }
}

#define CHECK(call) check(call, #call)
#define EXPECT(condition) check(!(condition), #condition)
/* Calls a function whose last parameter receives the status. */
#define CREATE(function, ...)                                                                                          \
  ({                                                                                                                   \
    cl_int status;                                                                                                     \
    __auto_type created = function(__VA_ARGS__, &status);                                                              \
    check(status, #function);                                                                                          \
    created;                                                                                                           \
  })
/* Declares a pointer to an extension's function, under the function's own name. */
#define LOAD(setup, name)                                                                                              \
  name##_fn name = (name##_fn)clGetExtensionFunctionAddressForPlatform((setup).platform, #name);                       \
  EXPECT(name != NULL)

typedef struct {
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
} Setup;

/* A context and a queue on device `index` of the first platform, or on its last device. GPUs come first. */
static inline Setup open_device_with(cl_uint index, const cl_context_properties *properties) {
  Setup setup;
  cl_device_id devices[64];
  cl_uint count;
  CHECK(clGetPlatformIDs(1, &setup.platform, NULL));
  CHECK(clGetDeviceIDs(setup.platform, CL_DEVICE_TYPE_ALL, 64, devices, &count));
  setup.device = devices[index < count ? index : count - 1];

  char platform[256], device[256];
  CHECK(clGetPlatformInfo(setup.platform, CL_PLATFORM_NAME, sizeof platform, platform, NULL));
  CHECK(clGetDeviceInfo(setup.device, CL_DEVICE_NAME, sizeof device, device, NULL));
  printf("%s on %s\n", platform, device);

  setup.context = CREATE(clCreateContext, properties, 1, &setup.device, NULL, NULL);
  setup.queue = CREATE(clCreateCommandQueueWithProperties, setup.context, setup.device, NULL);
  return setup;
}

static inline Setup open_device(cl_uint index) { return open_device_with(index, NULL); }

static inline void close_device(Setup setup) {
  CHECK(clReleaseCommandQueue(setup.queue));
  CHECK(clReleaseContext(setup.context));
}

static inline cl_kernel build_kernel(Setup setup, const char *source, const char *name) {
  cl_program program = CREATE(clCreateProgramWithSource, setup.context, 1, &source, NULL);
  if (clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS) {
    static char log[1 << 16];
    clGetProgramBuildInfo(program, setup.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fputs(log, stderr);
    exit(1);
  }
  cl_kernel kernel = CREATE(clCreateKernel, program, name);
  clReleaseProgram(program);
  return kernel;
}
