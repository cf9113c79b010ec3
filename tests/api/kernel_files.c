/* Preloaded, this lets ordinary descriptors pass for those that only a kernel driver makes. A file in memory named
 * "dma-buf" is one, and its last byte says whether it is open to the host.
 * A pipe is a sync file: its first byte, 1 or 0, says that the fence has been passed or has failed. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int ioctl(int descriptor, unsigned long request, void *argument) {
  char path[64], target[64] = "";
  struct stat file;
  snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  int is_known = readlink(path, target, sizeof target - 1) > 0 && !fstat(descriptor, &file);
  if (is_known && request == DMA_BUF_IOCTL_SYNC && strstr(target, "memfd:dma-buf")) {
    char is_open = !(((struct dma_buf_sync *)argument)->flags & DMA_BUF_SYNC_END);
    return pwrite(descriptor, &is_open, 1, file.st_size - 1) == 1 ? 0 : -1;
  }
  if (is_known && request == SYNC_IOC_FILE_INFO && S_ISFIFO(file.st_mode)) {
    int copy[2];
    char has_passed;
    /* `tee` looks at the byte and leaves it. */
    if (pipe(copy))
      return -1;
    int has_ended = tee(descriptor, copy[1], 1, SPLICE_F_NONBLOCK) == 1 && read(copy[0], &has_passed, 1) == 1;
    ((struct sync_file_info *)argument)->status = !has_ended ? 0 : has_passed ? 1 : -5;
    return close(copy[0]) | close(copy[1]);
  }
  return ((int (*)(int, unsigned long, void *))dlsym(RTLD_NEXT, "ioctl"))(descriptor, request, argument);
}
