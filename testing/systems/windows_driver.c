// A driver for Windows. It passes each call in CALLS on to Wine's opencl.dll or, built with -DCRASH, crashes.
#include <string.h>
#include <windows.h>

typedef unsigned long long Word;
typedef int (*Query)(void *, unsigned, size_t, void *, size_t *);
typedef int (*List)(void *, Word, unsigned, void *, unsigned *);

static const char *const NAMES[] = {CALLS};
static void *table[sizeof NAMES / sizeof *NAMES];
static struct { void **table; } platform = {table};
static void *real_platform;

static void *real(const char *name) { return GetProcAddress(LoadLibraryA("opencl.dll"), name); }

static int get_platform_info(void *_, unsigned query, size_t room, void *answer, size_t *size) {
  return ((Query)real("clGetPlatformInfo"))(real_platform, query, room, answer, size);
}

static int get_device_ids(void *_, Word type, unsigned room, void *ids, unsigned *count) {
  return ((List)real("clGetDeviceIDs"))(real_platform, type, room, ids, count);
}

// The properties would name this driver's platform, which Wine does not know.
static void *create_context(Word properties, Word a, Word b, Word c, Word d, Word e) {
  return ((void *(*)())real("clCreateContext"))(NULL, a, b, c, d, e);
}

// Wine catches a crash of the driver beneath, and returns its exception as the status. This raises it again.
static int copy_rectangle(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j,
                          Word k, Word l, Word m) {
  int status = ((int (*)())real("clEnqueueCopyBufferRect"))(a, b, c, d, e, f, g, h, i, j, k, l, m);
  if (status == (int)STATUS_ACCESS_VIOLATION) RaiseException(status, 0, 0, NULL);
  return status;
}

static int get_platform_ids(unsigned room, void **platforms, unsigned *count) {
#ifdef CRASH
  *(volatile int *)real_platform = 1;
#endif
  ((int (*)(unsigned, void **, unsigned *))real("clGetPlatformIDs"))(1, &real_platform, NULL);
  for (size_t n = 0; n < sizeof table / sizeof *table; n++) {
    table[n] = strcmp(NAMES[n], "clEnqueueCopyBufferRect") ? real(NAMES[n]) : copy_rectangle;
  }
  table[1] = get_platform_info, table[2] = get_device_ids, table[4] = create_context;
  if (platforms) *platforms = &platform;
  if (count) *count = 1;
  return 0;
}

__declspec(dllexport) void *clGetExtensionFunctionAddress(const char *name) {
  return strcmp(name, "clIcdGetPlatformIDsKHR") ? NULL : get_platform_ids;
}
