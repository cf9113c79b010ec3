/* Measures sharing on the first device:
 *   - taking a buffer from OpenGL and giving it back, as a ratio to CUDA's own map and unmap where there is CUDA;
 *   - passing a 4K frame between two processes, beside one trip of that frame to the host. */
#define GL_GLEXT_PROTOTYPES
#define EGL_EGLEXT_PROTOTYPES
#include "../examples/example.h"
#include "timing.h"
#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 301, FRAME_BYTES = 4 * 3840 * 2160 };

static Setup open_with_gl(void) {
  EGLDeviceEXT device;
  EGLint count;
  EXPECT(((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count) && count);
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
  EXPECT(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
  EXPECT(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
  return open_device_with(
      0, (cl_context_properties[]){CL_GL_CONTEXT_KHR, (intptr_t)context, CL_EGL_DISPLAY_KHR, (intptr_t)display, 0});
}

static GLuint gl_buffer(void) {
  GLuint buffer;
  glCreateBuffers(1, &buffer);
  glNamedBufferData(buffer, FRAME_BYTES, NULL, GL_DYNAMIC_DRAW);
  glFinish();
  return buffer;
}

/* All of CUDA's arguments here are integers or pointers. */
#define CUDA(name, ...) CHECK(((int (*)())dlsym(cuda, #name))(__VA_ARGS__))

static void time_gl(void) {
  Setup setup = open_with_gl();
  cl_mem shared = CREATE(clCreateFromGLBuffer, setup.context, CL_MEM_READ_WRITE, gl_buffer());
  void *cuda = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), *context, *stream, *resource;
  if (cuda) {
    CUDA(cuDevicePrimaryCtxRetain, &context, 0);
    CUDA(cuCtxSetCurrent, context);
    CUDA(cuStreamCreate, &stream, 1);
    CUDA(cuGraphicsGLRegisterBuffer, &resource, gl_buffer(), 0);
  }
  double ours[RUNS], theirs[RUNS];
  for (int run = 0; run < RUNS; run++) {
    double start = now();
    CHECK(clEnqueueAcquireGLObjects(setup.queue, 1, &shared, 0, NULL, NULL));
    CHECK(clEnqueueReleaseGLObjects(setup.queue, 1, &shared, 0, NULL, NULL));
    CHECK(clFinish(setup.queue));
    ours[run] = now() - start;
    if (cuda) {
      size_t address, size;
      start = now();
      CUDA(cuGraphicsMapResources, 1, &resource, stream);
      CUDA(cuGraphicsResourceGetMappedPointer_v2, &address, &size, resource);
      CUDA(cuGraphicsUnmapResources, 1, &resource, stream);
      CUDA(cuStreamSynchronize, stream);
      theirs[run] = now() - start;
    }
  }
  printf("acquire and release of a GL buffer  %8.1f us\n", 1e6 * median(ours, RUNS));
  if (cuda)
    printf("CUDA's map and unmap                %8.1f us; ratio %.2f\n", 1e6 * median(theirs, RUNS),
           median(ours, RUNS) / median(theirs, RUNS));
}

/* The two processes take turns to fill each other's surface and to signal it. */
static void time_frames(int socket, int is_first) {
  Setup setup = open_device(0);
  LOAD(setup, clEnqueueMakeBuffersResidentAMD);
  LOAD(setup, clEnqueueWaitSignalAMD);
  LOAD(setup, clEnqueueWriteSignalAMD);
  cl_bus_address_amd address;
  cl_mem own = CREATE(clCreateBuffer, setup.context, CL_MEM_BUS_ADDRESSABLE_AMD, FRAME_BYTES, NULL);
  CHECK(clEnqueueMakeBuffersResidentAMD(setup.queue, 1, &own, CL_TRUE, &address, 0, NULL, NULL));
  EXPECT(write(socket, &address, sizeof address) == sizeof address);
  EXPECT(read(socket, &address, sizeof address) == sizeof address);
  cl_mem other = CREATE(clCreateBuffer, setup.context, CL_MEM_EXTERNAL_PHYSICAL_AMD, FRAME_BYTES, &address);

  double passes[RUNS], reads[RUNS];
  for (cl_uint frame = 1; frame <= RUNS; frame++) {
    double start = now();
    if (!is_first)
      CHECK(clEnqueueWaitSignalAMD(setup.queue, own, frame, 0, NULL, NULL));
    CHECK(clEnqueueFillBuffer(setup.queue, other, &frame, sizeof frame, 0, FRAME_BYTES, 0, NULL, NULL));
    CHECK(clEnqueueWriteSignalAMD(setup.queue, other, frame, 0, 0, NULL, NULL));
    if (is_first)
      CHECK(clEnqueueWaitSignalAMD(setup.queue, own, frame, 0, NULL, NULL));
    CHECK(clFinish(setup.queue));
    passes[frame - 1] = (now() - start) / 2;
  }
  if (!is_first)
    return;
  cl_mem staging = CREATE(clCreateBuffer, setup.context, CL_MEM_ALLOC_HOST_PTR, FRAME_BYTES, NULL);
  cl_uint *host = CREATE(clEnqueueMapBuffer, setup.queue, staging, CL_TRUE, CL_MAP_WRITE, 0, FRAME_BYTES, 0, NULL, NULL);
  for (int run = 0; run < RUNS; run++) {
    double start = now();
    CHECK(clEnqueueReadBuffer(setup.queue, own, CL_TRUE, 0, FRAME_BYTES, host, 0, NULL, NULL));
    reads[run] = now() - start;
  }
  EXPECT(host[0] == RUNS && host[FRAME_BYTES / 4 - 1] == RUNS);
  printf("a 4K frame to another process       %8.1f us\n", 1e6 * median(passes, RUNS));
  printf("the same frame to the host          %8.1f us\n", 1e6 * median(reads, RUNS));
}

int main(void) {
  int sockets[2], status;
  EXPECT(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets) == 0);
  pid_t child = fork();
  EXPECT(child >= 0);
  close(sockets[!child]);
  time_frames(sockets[child != 0], child != 0);
  if (child) {
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    time_gl();
  }
}
