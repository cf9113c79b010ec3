/* cl_amd_object_metadata: gives a buffer a label that lives and dies with it. */
#include "example.h"
#include <string.h>

static int labels_freed;

static void CL_CALLBACK free_label(void *label) {
  free(label);
  labels_freed++;
}

int main(void) {
  Setup setup = open_device(0);
  LOAD(setup, clCreateKeyAMD);
  LOAD(setup, clObjectSetValueForKeyAMD);
  LOAD(setup, clObjectGetValueForKeyAMD);

  cl_key_amd key = CREATE(clCreateKeyAMD, setup.platform, free_label);
  cl_mem buffer = CREATE(clCreateBuffer, setup.context, 0, 1024, NULL);
  CHECK(clObjectSetValueForKeyAMD(buffer, key, strdup("draft")));
  CHECK(clObjectSetValueForKeyAMD(buffer, key, strdup("weights")));

  void *label;
  CHECK(clObjectGetValueForKeyAMD(buffer, key, &label));
  EXPECT(strcmp(label, "weights") == 0 && labels_freed == 1);
  CHECK(clReleaseMemObject(buffer));
  EXPECT(labels_freed == 2);
  printf("object_metadata: both labels were freed\n");
  close_device(setup);
}
