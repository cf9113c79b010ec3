/* Heat spreads round a ring that is split among MPI ranks. Each rank takes a device of its machine, and swaps the
 * cells at its edges with its neighbours at every step.
 *
 *   mpicc -Ivendor-headers examples/mpi/halo.c -o halo -lOpenCL && ferricl run -- mpirun -n 4 ./halo
 */
#include "../example.h"

#include <mpi.h>

enum { CELLS = 4096, STEPS = 50 };

/* Cells 0 and CELLS + 1 are the halo. */
static const char SOURCE[] = "kernel void spread(global const uint *old, global uint *next) {\n"
                             "  size_t i = get_global_id(0) + 1;\n"
                             "  next[i] = (old[i - 1] + 2 * old[i] + old[i + 1]) / 4;\n"
                             "}\n";

static cl_uint first_heat(int cell) { return cell * 2654435761u >> 8; }

/* The ranks of one machine take its GPUs in turn, or share its CPU. */
static cl_uint own_device(void) {
  MPI_Comm machine;
  int place;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &place);
  MPI_Comm_free(&machine);
  cl_platform_id platform;
  cl_uint gpus;
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  return clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, NULL, &gpus) == CL_SUCCESS ? place % gpus : 0;
}

static void pass_on(cl_command_queue queue, cl_mem cells, size_t edge, int to, size_t halo, int from) {
  cl_uint heat;
  CHECK(clEnqueueReadBuffer(queue, cells, CL_TRUE, edge * sizeof heat, sizeof heat, &heat, 0, NULL, NULL));
  MPI_Sendrecv_replace(&heat, 1, MPI_UINT32_T, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CHECK(clEnqueueWriteBuffer(queue, cells, CL_TRUE, halo * sizeof heat, sizeof heat, &heat, 0, NULL, NULL));
}

/* The whole ring, worked out on the host. */
static cl_uint *expected_ring(int count) {
  cl_uint *ring = malloc(count * sizeof *ring);
  EXPECT(ring != NULL);
  for (int i = 0; i < count; i++)
    ring[i] = first_heat(i);
  for (int step = 0; step < STEPS; step++) {
    cl_uint before = ring[count - 1], first = ring[0];
    for (int i = 0; i < count; i++) {
      cl_uint own = ring[i];
      ring[i] = (before + 2 * own + (i + 1 < count ? ring[i + 1] : first)) / 4;
      before = own;
    }
  }
  return ring;
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;

  static cl_uint heat[CELLS + 2];
  for (int i = 0; i < CELLS; i++)
    heat[i + 1] = first_heat(rank * CELLS + i);
  Setup setup = open_device(own_device());
  cl_kernel kernel = build_kernel(setup, SOURCE, "spread");
  cl_mem cells[2];
  for (int i = 0; i < 2; i++)
    cells[i] = CREATE(clCreateBuffer, setup.context, CL_MEM_COPY_HOST_PTR, sizeof heat, heat);

  for (int step = 0; step < STEPS; step++) {
    cl_mem old = cells[step % 2], next = cells[1 - step % 2];
    size_t items = CELLS;
    pass_on(setup.queue, old, CELLS, right, 0, left);
    pass_on(setup.queue, old, 1, left, CELLS + 1, right);
    CHECK(clSetKernelArg(kernel, 0, sizeof old, &old));
    CHECK(clSetKernelArg(kernel, 1, sizeof next, &next));
    CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  }
  CHECK(clEnqueueReadBuffer(setup.queue, cells[STEPS % 2], CL_TRUE, 0, sizeof heat, heat, 0, NULL, NULL));

  cl_uint *expected = expected_ring(ranks * CELLS);
  for (int i = 0; i < CELLS; i++)
    EXPECT(heat[i + 1] == expected[rank * CELLS + i]);
  printf("rank %d: all %d cells are right\n", rank, CELLS);

  free(expected);
  clReleaseMemObject(cells[0]);
  clReleaseMemObject(cells[1]);
  clReleaseKernel(kernel);
  close_device(setup);
  MPI_Finalize();
}
