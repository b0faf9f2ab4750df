// Stands in for libnvidia-ml.so.1. FAKE_NVML names what the GPU is: wddm, numa, exclusive, hot or failing.
// One that is "new" is hot and answers only the calls of NVML 13; a "mute" one tells neither its
// throttling nor its errors. Only a "narrow" one tells its link, which has half its lanes.
#include <stdlib.h>
#include <string.h>

#define NOT_SUPPORTED 3

static int is(const char *kind) { return !strcmp(getenv("FAKE_NVML") ?: "", kind); }

int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetHandleByUUID(const char *uuid, void **device) { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **device) { return 0; }

// The link is fast enough for any host's memcpy, which stands in for the transfers.
#define LINK(name, value) \
  int nvmlDeviceGet##name(void *device, unsigned *out) { \
    *out = value; \
    return is("narrow") ? 0 : NOT_SUPPORTED; \
  }
LINK(CurrPcieLinkGeneration, 6)
LINK(CurrPcieLinkWidth, 16)
LINK(MaxPcieLinkGeneration, 6)
LINK(MaxPcieLinkWidth, 32)

int nvmlDeviceGetPcieReplayCounter(void) { return NOT_SUPPORTED; }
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

int nvmlDeviceGetTemperature(void *device, int sensor, unsigned *degrees) {
  *degrees = is("hot") ? 91 : 40;
  return is("new") ? NOT_SUPPORTED : 0;
}

int nvmlDeviceGetTemperatureV(void *device, int version_sensor_degrees[3]) {
  version_sensor_degrees[2] = 92;
  return is("new") && version_sensor_degrees[0] == (1 << 24 | 12) ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetCurrentClocksEventReasons(void *device, unsigned long *reasons) {
  *reasons = 0x20;
  return is("new") ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts) {
  *milliwatts = 250400;
  return 0;
}

int nvmlDeviceGetEnforcedPowerLimit(void *device, unsigned *milliwatts) {
  *milliwatts = 500000;
  return 0;
}

int nvmlDeviceGetMemoryBusWidth(void *device, unsigned *bits) {
  *bits = 384;
  return 0;
}

int nvmlDeviceGetClockInfo(void *device, int domain, unsigned *megahertz) {
  *megahertz = 1000 * domain;
  return 0;
}

// A GPU that is not hot is only idle.
int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long *reasons) {
  *reasons = is("hot") ? 0x20 : 0x1;
  return is("new") || is("mute") ? NOT_SUPPORTED : 0;
}

// Every GPU has had errors in the past. A failing one has a new uncorrected one at each reading.
int nvmlDeviceGetTotalEccErrors(void *device, int uncorrected, int period, unsigned long *count) {
  static int added;
  *count = 5 + (uncorrected && is("failing") ? added++ : 0);
  return is("mute") ? NOT_SUPPORTED : 0;
}
