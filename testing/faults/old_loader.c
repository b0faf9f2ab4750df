// A loader that has only the calls of OpenCL 1.2. CALLS lists them, each as FORWARD(name).
#include <dlfcn.h>

static void *real_loader;

__attribute__((constructor)) static void open_loader(void) {
  real_loader = dlopen("libOpenCL.so.1", RTLD_NOW);
}

#define FORWARD(name) \
  static void *find_##name(void) { return dlsym(real_loader, #name); } \
  void name(void) __attribute__((ifunc("find_" #name)));

CALLS
