/* cl_khr_external_memory and cl_khr_external_semaphore: Vulkan fills a buffer, a kernel changes it in place, and
 * Vulkan reads the result. Two semaphores order the work where both sides have them, and else the host waits. */
#include "../example.h"
#include <stdbool.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { COUNT = 1 << 22, BYTES = 4 * COUNT, ROUNDS = 5 };

#define VK(type, ...) &(Vk##type){__VA_ARGS__}
#define LOAD_VK(device, name) PFN_##name name = (PFN_##name)vkGetDeviceProcAddr(device, #name)

typedef struct {
  VkInstance instance;
  VkPhysicalDevice physical;
  VkDevice device;
  VkQueue queue;
  VkCommandPool pool;
  bool has_semaphores;
} Vulkan;

/* Opaque descriptors mean something only to the device that made them. */
static VkPhysicalDevice find_device(VkInstance instance, cl_device_id wanted) {
  cl_device_type type;
  cl_uchar uuid[CL_UUID_SIZE_KHR];
  CHECK(clGetDeviceInfo(wanted, CL_DEVICE_TYPE, sizeof type, &type, NULL));
  CHECK(clGetDeviceInfo(wanted, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL));
  VkPhysicalDevice all[64];
  uint32_t count = 64;
  CHECK(vkEnumeratePhysicalDevices(instance, &count, all));
  for (uint32_t i = 0; i < count; i++) {
    VkPhysicalDeviceIDProperties id = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 facts = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &id};
    vkGetPhysicalDeviceProperties2(all[i], &facts);
    if (type == CL_DEVICE_TYPE_CPU ? facts.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU
                                   : memcmp(id.deviceUUID, uuid, sizeof uuid) == 0)
      return all[i];
  }
  fputs("no Vulkan driver has this device\n", stderr);
  exit(1);
}

static bool both_have_semaphores(VkPhysicalDevice physical, cl_device_id device) {
  static char extensions[1 << 14];
  CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
  VkExternalSemaphoreProperties facts = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
  vkGetPhysicalDeviceExternalSemaphoreProperties(
      physical,
      VK(PhysicalDeviceExternalSemaphoreInfo, .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
         .handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT),
      &facts);
  return facts.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT &&
         strstr(extensions, "cl_khr_external_semaphore_opaque_fd");
}

static Vulkan open_vulkan(cl_device_id device) {
  Vulkan vk;
  VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
  CHECK(vkCreateInstance(
      VK(InstanceCreateInfo, .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application), NULL,
      &vk.instance));
  vk.physical = find_device(vk.instance, device);
  vk.has_semaphores = both_have_semaphores(vk.physical, device);
  const char *extensions[] = {"VK_KHR_external_memory_fd", "VK_KHR_external_semaphore_fd"};
  VkDeviceQueueCreateInfo queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
  CHECK(vkCreateDevice(vk.physical,
                       VK(DeviceCreateInfo, .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queue, .enabledExtensionCount = 1 + vk.has_semaphores,
                          .ppEnabledExtensionNames = extensions),
                       NULL, &vk.device));
  vkGetDeviceQueue(vk.device, 0, 0, &vk.queue);
  CHECK(vkCreateCommandPool(vk.device, VK(CommandPoolCreateInfo, .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO),
                            NULL, &vk.pool));
  return vk;
}

typedef struct {
  VkBuffer buffer;
  VkDeviceMemory memory;
} Buffer;

/* `exports` is the type of handle that its memory will be exported as, or 0. */
static Buffer make_buffer(Vulkan vk, VkMemoryPropertyFlags flags, VkExternalMemoryHandleTypeFlags exports) {
  Buffer made;
  VkExternalMemoryBufferCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL, exports};
  CHECK(vkCreateBuffer(vk.device,
                       VK(BufferCreateInfo, .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .pNext = &external,
                          .size = BYTES, .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT),
                       NULL, &made.buffer));
  VkMemoryRequirements needs;
  VkPhysicalDeviceMemoryProperties offer;
  vkGetBufferMemoryRequirements(vk.device, made.buffer, &needs);
  vkGetPhysicalDeviceMemoryProperties(vk.physical, &offer);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) || (offer.memoryTypes[type].propertyFlags & flags) != flags)
    EXPECT(++type < offer.memoryTypeCount);
  VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL, exports};
  CHECK(vkAllocateMemory(vk.device,
                         VK(MemoryAllocateInfo, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported, needs.size, type),
                         NULL, &made.memory));
  CHECK(vkBindBufferMemory(vk.device, made.buffer, made.memory, 0));
  return made;
}

static cl_mem import_buffer(Setup setup, Vulkan vk, Buffer buffer) {
  LOAD_VK(vk.device, vkGetMemoryFdKHR);
  int descriptor;
  CHECK(vkGetMemoryFdKHR(vk.device,
                         VK(MemoryGetFdInfoKHR, VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, buffer.memory,
                            VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT),
                         &descriptor));
  cl_mem_properties properties[] = {CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, descriptor, 0};
  return CREATE(clCreateBufferWithProperties, setup.context, properties, 0, BYTES, NULL);
}

typedef struct {
  VkSemaphore vulkan;
  cl_semaphore_khr opencl;
} Semaphore;

static Semaphore share_semaphore(Setup setup, Vulkan vk) {
  LOAD(setup, clCreateSemaphoreWithPropertiesKHR);
  LOAD_VK(vk.device, vkGetSemaphoreFdKHR);
  const VkExternalSemaphoreHandleTypeFlagBits opaque = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
  VkExportSemaphoreCreateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, NULL, opaque};
  VkSemaphore made;
  int descriptor;
  CHECK(vkCreateSemaphore(vk.device, VK(SemaphoreCreateInfo, VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported, 0),
                          NULL, &made));
  CHECK(vkGetSemaphoreFdKHR(
      vk.device, VK(SemaphoreGetFdInfoKHR, VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL, made, opaque), &descriptor));
  cl_semaphore_properties_khr properties[] = {CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR,
                                              CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, descriptor, 0};
  return (Semaphore){made, CREATE(clCreateSemaphoreWithPropertiesKHR, setup.context, properties)};
}

static VkCommandBuffer begin(Vulkan vk) {
  VkCommandBuffer commands;
  CHECK(vkAllocateCommandBuffers(vk.device,
                                 VK(CommandBufferAllocateInfo, .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                    .commandPool = vk.pool, .commandBufferCount = 1),
                                 &commands));
  CHECK(vkBeginCommandBuffer(commands,
                             VK(CommandBufferBeginInfo, .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO)));
  return commands;
}

/* Either semaphore may be null. Without one to signal, this waits for the commands. */
static void submit(Vulkan vk, VkCommandBuffer commands, VkSemaphore wait, VkSemaphore signal) {
  CHECK(vkEndCommandBuffer(commands));
  VkPipelineStageFlags stage = VK_PIPELINE_STAGE_TRANSFER_BIT;
  CHECK(vkQueueSubmit(vk.queue, 1,
                      VK(SubmitInfo, VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, !!wait, &wait, &stage, 1, &commands, !!signal,
                         &signal),
                      VK_NULL_HANDLE));
  if (!signal)
    CHECK(vkQueueWaitIdle(vk.queue));
}

int main(void) {
  Setup setup = open_device(0);
  LOAD(setup, clEnqueueAcquireExternalMemObjectsKHR);
  LOAD(setup, clEnqueueReleaseExternalMemObjectsKHR);
  LOAD(setup, clEnqueueWaitSemaphoresKHR);
  LOAD(setup, clEnqueueSignalSemaphoresKHR);
  Vulkan vk = open_vulkan(setup.device);
  Buffer shared = make_buffer(vk, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT);
  Buffer result = make_buffer(vk, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 0);
  uint32_t *values;
  CHECK(vkMapMemory(vk.device, result.memory, 0, BYTES, 0, (void **)&values));
  Semaphore filled = {0}, changed = {0};
  if (vk.has_semaphores)
    filled = share_semaphore(setup, vk), changed = share_semaphore(setup, vk);

  cl_mem buffer = import_buffer(setup, vk, shared);
  cl_kernel kernel = build_kernel(setup, "kernel void k(global uint *p) { p[get_global_id(0)] *= get_global_id(0); }", "k");
  CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  for (uint32_t round = 1; round <= ROUNDS; round++) {
    VkCommandBuffer fill = begin(vk), copy = begin(vk);
    vkCmdFillBuffer(fill, shared.buffer, 0, BYTES, round);
    submit(vk, fill, VK_NULL_HANDLE, filled.vulkan);

    if (vk.has_semaphores)
      CHECK(clEnqueueWaitSemaphoresKHR(setup.queue, 1, &filled.opencl, NULL, 0, NULL, NULL));
    CHECK(clEnqueueAcquireExternalMemObjectsKHR(setup.queue, 1, &buffer, 0, NULL, NULL));
    CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReleaseExternalMemObjectsKHR(setup.queue, 1, &buffer, 0, NULL, NULL));
    CHECK(vk.has_semaphores ? clEnqueueSignalSemaphoresKHR(setup.queue, 1, &changed.opencl, NULL, 0, NULL, NULL)
                            : clFinish(setup.queue));

    vkCmdCopyBuffer(copy, shared.buffer, result.buffer, 1, VK(BufferCopy, .size = BYTES));
    submit(vk, copy, changed.vulkan, VK_NULL_HANDLE);
    for (uint32_t i = 0; i < COUNT; i++)
      EXPECT(values[i] == round * i);
  }
  printf("vulkan: all %d rounds are right, ordered by %s\n", ROUNDS, vk.has_semaphores ? "semaphores" : "the host");

  CHECK(clFinish(setup.queue));
  clReleaseKernel(kernel);
  clReleaseMemObject(buffer);
  close_device(setup);
}
