// A driver that the loader accepts, and that then crashes or, built with -DHANG, hangs.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int clIcdGetPlatformIDsKHR(unsigned room, void *platforms, unsigned *count) {
#ifdef HANG
  for (;;) pause();
#endif
  abort();
}

int clGetPlatformInfo(void) { return -1; }

void *clGetExtensionFunctionAddress(const char *name) {
  if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return clIcdGetPlatformIDsKHR;
  return strcmp(name, "clGetPlatformInfo") ? NULL : clGetPlatformInfo;
}
