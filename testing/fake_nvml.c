// Stands in for libnvidia-ml.so.1. FAKE_NVML names what the GPU is: wddm, numa or exclusive.
#include <stdlib.h>
#include <string.h>

#define NOT_SUPPORTED 3

static int is(const char *kind) { return !strcmp(getenv("FAKE_NVML") ?: "", kind); }

int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetHandleByUUID(const char *uuid, void **device) { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **device) { return 0; }
int nvmlDeviceGetCurrPcieLinkGeneration(void) { return NOT_SUPPORTED; }
int nvmlDeviceGetCurrPcieLinkWidth(void) { return NOT_SUPPORTED; }
int nvmlDeviceGetMaxPcieLinkGeneration(void) { return NOT_SUPPORTED; }
int nvmlDeviceGetMaxPcieLinkWidth(void) { return NOT_SUPPORTED; }
int nvmlDeviceGetNumaNodeId(void *device, unsigned *node) { return is("numa") ? 0 : NOT_SUPPORTED; }

int nvmlDeviceGetComputeMode(void *device, unsigned *mode) {
  *mode = is("exclusive") ? 3 : 0;
  return 0;
}

int nvmlDeviceGetDriverModel(void *device, unsigned *current, unsigned *pending) {
  *current = 0;
  return is("wddm") ? 0 : NOT_SUPPORTED;
}

// It never moves.
int nvmlDeviceGetMemoryInfo(void *device, unsigned long *total_free_used) {
  total_free_used[1] = 4UL << 30;
  return 0;
}
