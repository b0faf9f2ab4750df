/** The macros and functions that a reproducer may use. It gets only those that it does. */
import type { System } from "../../base/shell.ts";

/** What each POSIX function needs. */
const ON_POSIX = {
  pthread_create: "#include <pthread.h>",
  sched_yield: "#include <sched.h>",
  usleep: "#include <unistd.h>",
  _exit: "#include <unistd.h>",
};

const WINDOWS_H = "#define WIN32_LEAN_AND_MEAN\n#include <windows.h>";

/** The same functions for Windows. `stdlib.h` has `_exit` there. */
const ON_WINDOWS = {
  Sleep: WINDOWS_H,
  CreateThread: WINDOWS_H,
  pthread_create: `typedef HANDLE pthread_t;
#define pthread_create(thread, attributes, run, data) \\
  (*(thread) = CreateThread(NULL, 0, (LPTHREAD_START_ROUTINE)(void *)run, data, 0, NULL))
#define pthread_join(thread, result) (WaitForSingleObject(thread, INFINITE), CloseHandle(thread))`,
  sched_yield: "#define sched_yield() Sleep(0)",
  usleep: "#define usleep(microseconds) Sleep((microseconds) / 1000)",
};

/** Each helper's definition, by its name. One may use those before it. */
export function cHelpers(os: System): Readonly<Record<string, string>> {
  return { ...os === "windows" ? ON_WINDOWS : ON_POSIX, ...PORTABLE };
}

const PORTABLE: Readonly<Record<string, string>> = {
  time: "#include <time.h>",
  CHECK: String.raw`#define CHECK(...) \
  if ((status = (__VA_ARGS__))) return fprintf(stderr, "line %d: error %d\n", __LINE__, status), 2`,
  EACH: "#define EACH(i, array) for (size_t i = 0; i < sizeof array / sizeof *array; i++)",
  BITS: "#define BITS(type, pattern) ((union { cl_ulong bits; type value; }){pattern}.value)",
  EXTENSION:
    "#define EXTENSION(name) ((__typeof__(&name))clGetExtensionFunctionAddressForPlatform(platform, #name))",
  verdict:
    `static int verdict(int is_right) { return puts(is_right ? "right" : "WRONG"), !is_right; }`,
  checksum: `static cl_uint checksum(const void *data, size_t size) {
  cl_uint sum = 0;
  for (size_t i = 0; i < size; i++) sum = sum * 31 + ((const cl_uchar *)data)[i];
  return sum;
}`,
  MUST: String.raw`// A refusal is the driver's fault if it is the one that this program is about.
#define MUST(...) do { \
    if (!(status = (__VA_ARGS__))) break; \
    setbuf(stdout, NULL), printf("line %d: error %d\n", __LINE__, status); \
    _exit(status == WRONG_STATUS ? verdict(0) : 2); \
  } while (0)`,
  paint: `static void paint(cl_uchar *bytes, cl_uint size, cl_uint seed) {
  for (cl_uint i = 0; i < size; i++) {
    cl_uint mixed = (i + seed) * 0x9e3779b1u;
    bytes[i] = (mixed ^ mixed >> 15) * 0x9e3779b1u >> 24;
  }
}`,
  meet: `// Waits for the other thread, so that both make their next call at the same moment.
static void meet(void) {
  static _Atomic long arrivals;
  long both = (++arrivals + 1) / 2 * 2;
  for (int spins = 0; arrivals < both; spins++) if (spins > 2000) sched_yield();
}`,
  find_function: `static void *find_function(const char *name) {
  void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
  if (!function) printf("the platform lacks %s\\n", name), exit(2);
  return function;
}`,
  records_without_properties:
    `// Recording calls got their list of properties with version 0.9.5 of cl_khr_command_buffer.
static int records_without_properties(void) {
  static cl_name_version all[512];
  clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof all, all, NULL);
  for (int n = 0; n < 512; n++) {
    if (!strcmp(all[n].name, "cl_khr_command_buffer")) return all[n].version < CL_MAKE_VERSION(0, 9, 5);
  }
  return 0;
}`,
  load: String.raw`// Reads a file that is in the current folder, or beside this source.
static void load(const char *name, void *data, size_t size) {
  char path[8192] = __FILE__;
  char *base = strchr(path, 0);
  while (base > path && !strchr("/\\", base[-1])) base--;
  strcpy(base, name);
  FILE *file = fopen(name, "rb");
  if (!file) file = fopen(path, "rb");
  if (!file || fread(data, 1, size, file) != size) fprintf(stderr, "cannot read %s\n", name), exit(2);
  fclose(file);
}`,
  print_log: `static void print_log(cl_program program, cl_device_id device) {
  static char log[1 << 20];
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
  puts(log);
}`,
  start_capture: `#include <unistd.h>
static int original_output;
static void start_capture(void) { fflush(stdout), original_output = dup(1), dup2(fileno(tmpfile()), 1); }
static const char *end_capture(void) {
  char *text = calloc(1, 1 << 20);
  fflush(stdout);
  if (pread(1, text, (1 << 20) - 1, 0) < 0) perror("pread");
  return dup2(original_output, 1), text;
}`,
  find_device: `// The device whose "platform: name" contains this text, or else the first one.
static cl_device_id find_device(const char *wanted, cl_platform_id *platform) {
  cl_platform_id platforms[16] = {0};
  cl_device_id found = NULL;
  clGetPlatformIDs(16, platforms, NULL);
  for (int p = 15; p >= 0; p--) {
    cl_device_id devices[64] = {0};
    if (platforms[p]) clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, NULL);
    for (int d = 0; d < 64 && devices[d]; d++) {
      char name[2048] = "";
      clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, 1000, name, NULL);
      clGetDeviceInfo(devices[d], CL_DEVICE_NAME, 1000, strchr(strcat(name, ": "), 0), NULL);
      if (d == 0 || strstr(name, wanted)) found = devices[d], *platform = platforms[p];
      if (strstr(name, wanted)) return found;
    }
  }
  if (!found) puts("there is no OpenCL device"), exit(2);
  return found;
}`,
};
