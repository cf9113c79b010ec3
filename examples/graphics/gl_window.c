/* cl_khr_gl_sharing: kernels simulate two reacting chemicals (Gray and Scott's model) and paint them into a texture,
 * which OpenGL shows in a window. A key ends it, and so does a number of frames, if one is given. */
#define GL_GLEXT_PROTOTYPES
#include "../example.h"
#include <CL/cl_gl.h>
#include <GL/glx.h>
#include <limits.h>
#include <string.h>

enum { SIDE = 384, STEPS_PER_FRAME = 40 };

static const char SOURCE[] =
    "#define X get_global_id(0)\n"
    "#define Y get_global_id(1)\n"
    "#define SIDE get_global_size(0)\n"
    "#define AT(x, y) ((y) + SIDE) % SIDE * SIDE + ((x) + SIDE) % SIDE\n"
    "kernel void seed(global float2 *cells) {\n"
    "  bool is_seed = (X / 8 * 7 + Y / 8 * 13 + X / 8 * (Y / 8)) % 61 == 0;\n"
    "  cells[AT(X, Y)] = is_seed ? (float2)(0.5f, 0.25f) : (float2)(1, 0);\n"
    "}\n"
    "kernel void react(global const float2 *old, global float2 *cells) {\n"
    "  float2 c = old[AT(X, Y)];\n"
    "  float2 spread = old[AT(X - 1, Y)] + old[AT(X + 1, Y)] + old[AT(X, Y - 1)] + old[AT(X, Y + 1)] - 4 * c;\n"
    "  float feed = 0.037f, kill = 0.06f, reaction = c.x * c.y * c.y;\n"
    "  float2 change = (float2)(feed * (1 - c.x) - reaction, reaction - (feed + kill) * c.y);\n"
    "  cells[AT(X, Y)] = c + (float2)(0.2f, 0.1f) * spread + change;\n"
    "}\n"
    "kernel void paint(global const float2 *cells, write_only image2d_t picture) {\n"
    "  float4 water = (float4)(0.05f, 0.1f, 0.2f, 1), rust = (float4)(1, 0.55f, 0.15f, 1);\n"
    "  write_imagef(picture, (int2)(X, Y), mix(water, rust, min(3 * cells[AT(X, Y)].y, 1.0f)));\n"
    "}\n";

static Window open_window(Display *display) {
  XVisualInfo *visual = glXChooseVisual(display, DefaultScreen(display), (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
  EXPECT(visual != NULL);
  Window root = DefaultRootWindow(display);
  XSetWindowAttributes attributes = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone),
                                     .event_mask = KeyPressMask};
  Window window = XCreateWindow(display, root, 0, 0, SIDE, SIDE, 0, visual->depth, InputOutput, visual->visual,
                                CWColormap | CWEventMask, &attributes);
  XStoreName(display, window, "FerriCL");
  XMapWindow(display, window);
  EXPECT(glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True)));
  XFree(visual);
  return window;
}

/* A texture that is also the framebuffer to read from. */
static GLuint make_texture(void) {
  GLuint texture, framebuffer;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, SIDE, SIDE);
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  return texture;
}

static void run(Setup setup, cl_kernel kernel, cl_mem first, cl_mem second) {
  CHECK(clSetKernelArg(kernel, 0, sizeof first, &first));
  if (second)
    CHECK(clSetKernelArg(kernel, 1, sizeof second, &second));
  CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 2, NULL, (size_t[]){SIDE, SIDE}, NULL, 0, NULL, NULL));
}

/* OpenGL must see the picture that OpenCL has, and something must have grown in it. */
static void check_picture(Setup setup, cl_mem picture) {
  static cl_uchar4 painted[SIDE * SIDE], shown[SIDE * SIDE];
  glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, shown);
  CHECK(clEnqueueAcquireGLObjects(setup.queue, 1, &picture, 0, NULL, NULL));
  CHECK(clEnqueueReadImage(setup.queue, picture, CL_TRUE, (size_t[]){0, 0, 0}, (size_t[]){SIDE, SIDE, 1}, 0, 0, painted,
                           0, NULL, NULL));
  CHECK(clEnqueueReleaseGLObjects(setup.queue, 1, &picture, 0, NULL, NULL));
  int rusty = 0;
  for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
    rusty += shown[pixel].x > shown[pixel].z;
  EXPECT(memcmp(painted, shown, sizeof shown) == 0 && rusty > 0 && rusty < SIDE * SIDE);
}

int main(int argc, char **argv) {
  int frames = argc > 1 ? atoi(argv[1]) : INT_MAX, frame = 0;
  Display *display = XOpenDisplay(NULL);
  EXPECT(display != NULL);
  Window window = open_window(display);
  Setup setup = open_device_with(0, (cl_context_properties[]){CL_GL_CONTEXT_KHR, (intptr_t)glXGetCurrentContext(),
                                                              CL_GLX_DISPLAY_KHR, (intptr_t)display, 0});
  cl_mem picture = CREATE(clCreateFromGLTexture, setup.context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, make_texture());
  cl_mem cells[2];
  for (int i = 0; i < 2; i++)
    cells[i] = CREATE(clCreateBuffer, setup.context, 0, SIDE * SIDE * sizeof(cl_float2), NULL);
  cl_kernel seed = build_kernel(setup, SOURCE, "seed"), react = build_kernel(setup, SOURCE, "react"),
            paint = build_kernel(setup, SOURCE, "paint");

  run(setup, seed, cells[0], NULL);
  for (XEvent key; frame < frames && !XCheckTypedEvent(display, KeyPress, &key); frame++) {
    for (int step = 0; step < STEPS_PER_FRAME; step++)
      run(setup, react, cells[step % 2], cells[1 - step % 2]);
    /* With cl_khr_gl_event, these two calls order the work of both APIs. */
    CHECK(clEnqueueAcquireGLObjects(setup.queue, 1, &picture, 0, NULL, NULL));
    run(setup, paint, cells[0], picture);
    CHECK(clEnqueueReleaseGLObjects(setup.queue, 1, &picture, 0, NULL, NULL));
    glBlitFramebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glXSwapBuffers(display, window);
  }
  check_picture(setup, picture);
  printf("gl_window: OpenGL has the right picture after %d frames\n", frame);

  clReleaseKernel(seed), clReleaseKernel(react), clReleaseKernel(paint);
  clReleaseMemObject(picture), clReleaseMemObject(cells[0]), clReleaseMemObject(cells[1]);
  close_device(setup);
  XCloseDisplay(display);
}
