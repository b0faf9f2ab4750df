// An OpenCL library that forwards to the real loader and misbehaves on demand. clbench loads it
// through CLBENCH_LIBRARY. It links against the loader, which supplies every call not defined here.
//
// CLBENCH_FAULTS holds one rule a line, as tab-separated key=value fields:
//   at     where the rule applies: a name given to `planted` or `mishap` below
//   do     what happens there
//   match  only where the subject (a kernel's name, a query's number) contains this
//   min    only for this many bytes or work-items, or more
//   skip   not the first so many times
//   every  only every so many times
//   times  at most so many times
//   value, text  what the action needs
// At every site, `do` may be crash, exit, chatter, flood, unkillable, delay or error; or hang, stop or
// fork, which write the id of the process that stays to the file that `text` names. These take what
// they never give back: keepHeap, keepPages and keepDevice `value` bytes, keepThread and keepDescriptor one.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))
#define WAITS cl_uint count, const cl_event *waits, cl_event *event
#define ANSWER size_t room, void *out, size_t *size
#define MIB (1L << 20)

typedef struct {
  const char *at, *action, *match, *text;
  long min, skip, every, times, value, seen;
} Rule;

static Rule rules[32];
static int rule_count;
static long handles, allocated;

// Objects that the caller holds a reference to.
long faulty_live_handles(void) { return handles; }

__attribute__((constructor)) static void read_rules(void) {
  char *all = strdup(getenv("CLBENCH_FAULTS") ?: "");
  for (char *line; rule_count < 32 && (line = strsep(&all, "\n")) && *line;) {
    Rule rule = {.at = "", .action = "", .match = "", .text = "", .every = 1, .times = -1};
    for (char *value; (value = strsep(&line, "\t"));) {
      const char *key = strsep(&value, "=");
      if (!strcmp(key, "at")) rule.at = value;
      else if (!strcmp(key, "do")) rule.action = value;
      else if (!strcmp(key, "match")) rule.match = value;
      else if (!strcmp(key, "text")) rule.text = value;
      else if (!strcmp(key, "min")) rule.min = atol(value);
      else if (!strcmp(key, "skip")) rule.skip = atol(value);
      else if (!strcmp(key, "every")) rule.every = atol(value);
      else if (!strcmp(key, "times")) rule.times = atol(value);
      else if (!strcmp(key, "value")) rule.value = atol(value);
      else abort();
    }
    rules[rule_count++] = rule;
  }
}

// The first rule for this site and action whose turn it is.
static Rule *planted(const char *at, const char *action, const char *subject, size_t amount) {
  for (Rule *rule = rules; rule < rules + rule_count; rule++) {
    if (strcmp(rule->at, at) || strcmp(rule->action, action)) continue;
    if (!strstr(subject, rule->match) || amount < (size_t)rule->min) continue;
    if (rule->skip-- > 0 || ++rule->seen % rule->every || rule->times == 0) continue;
    rule->times--;
    return rule;
  }
  return NULL;
}

// A tracer that never collects its tracee's death keeps that death from the parent.
static void become_unkillable(long seconds) {
  pid_t victim = getpid();
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  int ready[2];
  if (pipe(ready)) abort();
  if (fork() == 0) {
    setsid();
    char traced = ptrace(PTRACE_SEIZE, victim, 0, 0) == 0;
    if (write(ready[1], &traced, 1) != 1) _exit(1);
    for (int fd = 0; fd < 256; fd++) close(fd);
    if (traced) sleep(seconds);
    _exit(0);
  }
  // Until the tracer has taken hold, the process could still be killed.
  char traced;
  close(ready[1]);
  if (read(ready[0], &traced, 1) != 1 || !traced) dprintf(2, "the tracer failed\n"), abort();
  close(ready[0]);
}

static void write_pid(const char *path, pid_t pid) {
  FILE *file = fopen(path, "w");
  if (file) fprintf(file, "%d\n", pid), fclose(file);
}

static void hang(void) {
  for (;;) pause();
}

static void *idle_thread(void *unused) { return hang(), unused; }

// The faults that can strike anywhere. Returns the error to give, if there is one.
static cl_int mishap(const char *at, const char *subject, size_t amount) {
  Rule *rule;
#define IS(action) (rule = planted(at, action, subject, amount))
  if (IS("chatter")) dprintf(1, "%s", rule->text), dprintf(2, "%s", rule->text);
  if (IS("flood")) {
    static char noise[MIB];
    memset(noise, 'x', MIB);
    for (long n = 0; n < rule->value; n++) fwrite(noise, 1, MIB, n % 2 ? stdout : stderr);
  }
  static void *volatile kept;
  if (IS("keepHeap")) kept = malloc(rule->value);
  if (IS("keepPages")) kept = mmap(NULL, rule->value, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (IS("keepDevice")) allocated += rule->value;
  if (IS("keepThread")) pthread_create(&(pthread_t){0}, NULL, idle_thread, kept);
  if (IS("keepDescriptor") && dup(2) < 0) abort();
  if (IS("delay")) usleep(rule->value);
  if (IS("crash")) dprintf(2, "%s\n", rule->text), abort();
  if (IS("exit")) exit(0);
  if (IS("unkillable")) become_unkillable(rule->value);
  if (IS("stop")) write_pid(rule->text, getpid()), raise(SIGSTOP);
  if (IS("hang")) write_pid(rule->text, getpid()), hang();
  if (IS("fork")) {
    pid_t child = fork();
    if (child == 0) hang();
    write_pid(rule->text, child);
  }
  return IS("error") ? rule->value : CL_SUCCESS;
}

#define STRIKE(at, subject, amount) do { \
    cl_int error = mishap(at, subject, amount); \
    if (error) return error; \
  } while (0)

#define STRIKE_CREATION(at, subject, amount) do { \
    if ((*status = mishap(at, subject, amount))) return NULL; \
  } while (0)

static void *counted(void *handle) {
  if (handle) handles++;
  return handle;
}

static cl_int with_event(cl_int status, cl_event *event) {
  if (status == CL_SUCCESS && event) handles++;
  return status;
}

static const char *number(cl_uint value) {
  static char text[16];
  snprintf(text, sizeof text, "<%u>", value);
  return text;
}

static cl_int give(const void *value, size_t length, ANSWER) {
  if (size) *size = length;
  if (out && room < length) return CL_INVALID_VALUE;
  if (out) memcpy(out, value, length);
  return CL_SUCCESS;
}

// Changes a numeric answer: `set` it, or `add` to it.
static cl_int falsify(const char *at, cl_uint query, cl_int status, size_t room, void *out) {
  if (status != CL_SUCCESS || !out) return status;
  long value = 0;
  size_t length = room < sizeof value ? room : sizeof value;
  Rule *rule;
  memcpy(&value, out, length);
  if ((rule = planted(at, "set", number(query), 0))) value = rule->value;
  if ((rule = planted(at, "add", number(query), 0))) value += rule->value;
  memcpy(out, &value, length);
  return status;
}

// ---- Devices

// AMD's gauge, in KiB. It shows `value` percent of what is allocated; `noisy` adds another program.
static cl_int free_memory(Rule *gauge, ANSWER) {
  static long readings;
  long used = allocated / 100 * gauge->value;
  Rule *pool = planted("gauge", "pool", "", 0);
  if (pool) used = used < pool->value ? 0 : used;
  if (planted("gauge", "noisy", "", 0)) used += readings++ % 2 * 200 * MIB;
  // Another program's memory doubles with every two readings.
  Rule *rising = planted("gauge", "rising", "", 0);
  if (rising) used += rising->value *= 1.414;
  size_t total = ((gauge->text[0] ? atol(gauge->text) : 4096 * MIB) - used) / 1024;
  size_t values[2] = {total, total / 2};
  return give(values, room >= sizeof values ? sizeof values : sizeof *values, room, out, size);
}

// `clash` loses the last platform when there are several.
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *ids, cl_uint *found) {
  STRIKE("platforms", "", 0);
  cl_int status = REAL(clGetPlatformIDs)(room, ids, found);
  if (found && *found > 1 && planted("platforms", "clash", "", 0)) --*found;
  return status;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                      cl_uint *found) {
  STRIKE("devices", "", 0);
  cl_int status = REAL(clGetDeviceIDs)(platform, type, room, ids, found);
  if (status != CL_SUCCESS || !planted("devices", "twin", "", 0)) return status;
  if (found) *found = 2;
  if (room > 1) ids[1] = ids[0];
  return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, ANSWER) {
  Rule *rule;
  if (query == CL_DEVICE_GLOBAL_FREE_MEMORY_AMD && (rule = planted("gauge", "show", "", 0)))
    return free_memory(rule, room, out, size);
  // For a query that the real driver does not know. The answer is a cl_uint, or a size_t if `text` says so.
  if ((rule = planted("device", "invent", number(query), 0)))
    return give(&(size_t){rule->value}, rule->text[0] ? sizeof(size_t) : sizeof(cl_uint), room, out, size);
  if ((rule = planted("device", "say", number(query), 0))) {
    // `value` bytes that are not UTF-8, with a space now and then, come before `text`.
    size_t length = rule->value + strlen(rule->text) + 1;
    char *text = malloc(length);
    for (long n = 0; n < rule->value; n++) text[n] = n % 16 == 15 ? ' ' : '\xff';
    strcpy(text + rule->value, rule->text);
    cl_int status = give(text, length, room, out, size);
    free(text);
    return status;
  }
  return falsify("device", query, REAL(clGetDeviceInfo)(device, query, room, out, size), room, out);
}

// ---- Objects

static size_t size_of(cl_mem memory) {
  size_t size = 0;
  REAL(clGetMemObjectInfo)(memory, CL_MEM_SIZE, sizeof size, &size, NULL);
  return size;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
  static cl_mem earlier;
  STRIKE_CREATION("buffer", "", size);
  // The second buffer that the rule meets is the first one again.
  Rule *alias = flags & CL_MEM_ALLOC_HOST_PTR ? NULL : planted("buffer", "alias", "", size);
  if (alias && earlier) return REAL(clRetainMemObject)(earlier), counted(earlier);
  cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host, status);
  if (alias) earlier = buffer;
  if (buffer) allocated += size;
  return counted(buffer);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *shape, void *host, cl_int *status) {
  STRIKE_CREATION("image", "", shape->image_width * (shape->image_height ?: 1));
  cl_image_format used = *format;
  Rule *rule = planted("image", "reorder", number(format->image_channel_order), 0);
  if (rule) used.image_channel_order = rule->value;
  return counted(REAL(clCreateImage)(context, flags, &used, shape, host, status));
}

// `add` lists one more format, with the channel order `value`. `hide` lists only the first.
cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint room, cl_image_format *formats, cl_uint *found) {
  cl_int status = REAL(clGetSupportedImageFormats)(context, flags, type, room, formats, found);
  Rule *rule = planted("formats", "add", "", 0);
  if (rule && formats) formats[room - 1] = (cl_image_format){rule->value, CL_UNORM_INT8};
  if (rule && found) ++*found;
  if (found && planted("formats", "hide", "", 0)) *found = 1;
  return status;
}

// At `migratedMemory`, answers change only after a migration.
static int has_migrated;

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info query, ANSWER) {
  cl_int status = falsify("memory", query, REAL(clGetMemObjectInfo)(memory, query, room, out, size), room, out);
  return has_migrated ? falsify("migratedMemory", query, status, room, out) : status;
}

cl_int clGetImageInfo(cl_mem image, cl_image_info query, ANSWER) {
  return falsify("image", query, REAL(clGetImageInfo)(image, query, room, out, size), room, out);
}

cl_int clGetContextInfo(cl_context context, cl_context_info query, ANSWER) {
  return falsify("context", query, REAL(clGetContextInfo)(context, query, room, out, size), room, out);
}

cl_int clReleaseMemObject(cl_mem memory) {
  size_t size = size_of(memory);
  STRIKE("release", "", size);
  handles--;
  if (planted("release", "leak", "", size)) return CL_SUCCESS;
  allocated -= size;
  return REAL(clReleaseMemObject)(memory);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties flags, cl_int *status) {
  return counted(REAL(clCreateCommandQueue)(context, device, flags, status));
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
  return counted(REAL(clCreateKernel)(program, name, status));
}

// `replace` changes the first `match` in a source to `text`.
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *status) {
  STRIKE_CREATION("source", *sources, 0);
  Rule *rule = planted("source", "replace", *sources, 0);
  if (!rule) return counted(REAL(clCreateProgramWithSource)(context, count, sources, lengths, status));
  const char *found = strstr(*sources, rule->match);
  const char *parts[] = {*sources, rule->text, found + strlen(rule->match)};
  size_t sizes[] = {found - *sources, 0, 0};
  return counted(REAL(clCreateProgramWithSource)(context, 3, parts, sizes, status));
}

// `confuse` gives the instructions whose opcode is `match` the opcode `value`. `save` keeps a copy in the folder `text`.
cl_program clCreateProgramWithIL(cl_context context, const void *module, size_t size, cl_int *status) {
  static int copies;
  STRIKE_CREATION("module", "", size);
  cl_uint *words = memcpy(malloc(size), module, size);
  for (size_t at = 5; at < size / 4 && words[at] >> 16; at += words[at] >> 16) {
    Rule *rule = planted("module", "confuse", number(words[at] & 0xffff), 0);
    if (rule) words[at] = (words[at] & 0xffff0000) | rule->value;
  }
  Rule *rule = planted("module", "save", "", 0);
  char *path;
  if (rule && asprintf(&path, "%s/%d-%d.spv", rule->text, getpid(), copies++) > 0) {
    FILE *file = fopen(path, "w");
    fwrite(words, 1, size, file), fclose(file), free(path);
  }
  cl_program program = REAL(clCreateProgramWithIL)(context, words, size, status);
  free(words);
  return counted(program);
}

#define RELEASE(name, type) cl_int name(type object) { \
    STRIKE(#name, "", 0); \
    handles--; \
    return REAL(name)(object); \
  }
RELEASE(clReleaseCommandQueue, cl_command_queue)
RELEASE(clReleaseProgram, cl_program)
RELEASE(clReleaseKernel, cl_kernel)
RELEASE(clReleaseEvent, cl_event)

cl_int clReleaseContext(cl_context context) {
  STRIKE("clReleaseContext", "", 0);
  return REAL(clReleaseContext)(context);
}

// ---- Commands

// Also what a dropped command becomes: it keeps its place in the order, and does nothing.
cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, WAITS) {
  return with_event(REAL(clEnqueueMarkerWithWaitList)(queue, count, waits, event), event);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

// When the first command since the last wait was enqueued.
static double busy_since;

#define MAYBE_DROP(at, subject, amount) do { \
    if (!busy_since) busy_since = now(); \
    STRIKE(at, subject, amount); \
    if (planted(at, "drop", subject, amount)) \
      return clEnqueueMarkerWithWaitList(queue, count, waits, event); \
  } while (0)

// Overwrites what a read has brought, but for the poison that guards results.
static void garble(unsigned char *bytes, size_t size) {
  for (size_t n = 0; n < size; n++) bytes[n] = bytes[n] == 0xa5 ? 0xa5 : 0x42;
}

// `hole` leaves out the second word, which no look at a transfer's ends would notice. `flip` inverts
// one bit that a read has brought: number `value`, by default the first.
#define TRANSFER(name, at, type) \
  cl_int name(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, \
              type *host, WAITS) { \
    const char *subject = blocking ? "blocking" : "background"; \
    Rule *rule; \
    size_t done = 0; \
    MAYBE_DROP(at, subject, size); \
    if (planted(at, "unordered", subject, size)) count = 0, waits = NULL; \
    if (planted(at, "early", subject, size)) blocking = CL_FALSE; \
    if (planted(at, "short", subject, size)) size -= 4; \
    if ((rule = planted(at, "wrap", subject, size))) offset %= rule->value; \
    if (planted(at, "hole", subject, size)) { \
      REAL(name)(queue, buffer, blocking, offset, 4, host, count, waits, NULL); \
      done = 8; \
    } \
    if (planted(at, "swap", subject, size)) { \
      REAL(name)(queue, buffer, blocking, offset, 4096, host + 4096, count, waits, NULL); \
      REAL(name)(queue, buffer, blocking, offset + 4096, 4096, host, count, waits, NULL); \
      done = 8192; \
    } \
    cl_int status = REAL(name)(queue, buffer, blocking, offset + done, size - done, host + done, \
                               count, waits, event); \
    if (planted(at, "garble", subject, size)) REAL(clFinish)(queue), garble((void *)host, size); \
    if ((rule = planted(at, "flip", subject, size))) \
      REAL(clFinish)(queue), ((char *)host)[rule->value / 8] ^= 1 << rule->value % 8; \
    return with_event(status, event); \
  }
TRANSFER(clEnqueueWriteBuffer, "write", const void)
TRANSFER(clEnqueueReadBuffer, "read", void)

#define IMAGE_TRANSFER(name, at, type) \
  cl_int name(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin, \
              const size_t *region, size_t row, size_t slice, type *host, WAITS) { \
    MAYBE_DROP(at, blocking ? "blocking" : "background", region[0] * region[1]); \
    cl_int status = REAL(name)(queue, image, blocking, origin, region, row, slice, host, count, \
                               waits, event); \
    if (planted(at, "garble", "", 0)) REAL(clFinish)(queue), garble((void *)host, region[0]); \
    return with_event(status, event); \
  }
IMAGE_TRANSFER(clEnqueueWriteImage, "writeImage", const void)
IMAGE_TRANSFER(clEnqueueReadImage, "readImage", void)

// `zero` fills with zeros, whatever the colour.
cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color,
                          const size_t *origin, const size_t *region, WAITS) {
  static const cl_uint zeros[4];
  if (planted("fillImage", "zero", "", 0)) color = zeros;
  return with_event(REAL(clEnqueueFillImage)(queue, image, color, origin, region, count, waits,
                                             event), event);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                  const size_t *origin, const size_t *region, size_t offset, WAITS) {
  MAYBE_DROP("copyImage", "", 0);
  return with_event(REAL(clEnqueueCopyImageToBuffer)(queue, image, buffer, origin, region, offset,
                                                     count, waits, event), event);
}

// `short` leaves out the last work-group.
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local, WAITS) {
  char name[128];
  size_t items[3];
  memcpy(items, global, dimensions * sizeof *items);
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  if (local) STRIKE("group", name, *local);
  // Here `min` is about the bytes that have been allocated since the first launch that `paging` has marked.
  static long before;
  if (planted("paging", "mark", name, 0)) before = allocated;
  if (before) STRIKE("paging", name, allocated - before);
  MAYBE_DROP("kernel", name, *items);
  if (local && *items > *local && planted("kernel", "short", name, *items)) *items -= *local;
  return with_event(REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, items, local,
                                                 count, waits, event), event);
}

// `slow` makes the work that has been waited for take `value` percent longer.
static cl_int slowed(const char *at, cl_int status) {
  Rule *rule = planted(at, "slow", "", 0);
  double end = rule && busy_since ? now() + (now() - busy_since) * rule->value / 100 : 0;
  while (now() < end) continue;
  if (rule || !strcmp(at, "wait")) busy_since = 0;
  return status;
}

cl_int clFinish(cl_command_queue queue) {
  STRIKE("finish", "", 0);
  return planted("finish", "early", "", 0) ? REAL(clFlush)(queue) : slowed("finish", REAL(clFinish)(queue));
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
  if (planted("wait", "early", "", 0)) return CL_SUCCESS;
  cl_int status = REAL(clWaitForEvents)(count, events);
  STRIKE("wait", "", 0);
  return slowed("wait", status);
}

// clbench asks an event only for its status, so the subject is the command's type, not the query.
cl_int clGetEventInfo(cl_event event, cl_event_info query, ANSWER) {
  cl_command_type type = 0;
  REAL(clGetEventInfo)(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
  return falsify("event", type, REAL(clGetEventInfo)(event, query, room, out, size), room, out);
}

// `scale` makes the device's clock run at `value` percent of its speed.
cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info query, ANSWER) {
  cl_int status = REAL(clGetEventProfilingInfo)(event, query, room, out, size);
  Rule *rule = planted("profile", "scale", "", 0);
  if (rule && out) *(cl_ulong *)out = *(cl_ulong *)out / 100 * rule->value;
  return falsify("profile", query, status, room, out);
}

// ---- Migration and shared memory

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint objects, const cl_mem *memory,
                                  cl_mem_migration_flags flags, WAITS) {
  has_migrated = 1;
  if (planted("migrate", "zero", "", 0)) REAL(clEnqueueFillBuffer)(queue, *memory, "\0\0\0", 4, 0, 4, 0, NULL, NULL);
  return REAL(clEnqueueMigrateMemObjects)(queue, objects, memory, flags, count, waits, event);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *pointer, const void *pattern, size_t period,
                           size_t size, WAITS) {
  if (planted("fillShared", "short", "", size) && size > period) size -= period;
  return REAL(clEnqueueSVMMemFill)(queue, pointer, pattern, period, size, count, waits, event);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t size, WAITS) {
  cl_int status = REAL(clEnqueueSVMMap)(queue, blocking, flags, pointer, size, count, waits, event);
  if (planted("mapShared", "garble", "", size)) REAL(clFinish)(queue), *(char *)pointer ^= 1;
  return status;
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, WAITS) {
  if (planted("unmapShared", "garble", "", 0)) *(char *)pointer ^= 1;
  return REAL(clEnqueueSVMUnmap)(queue, pointer, count, waits, event);
}

#define MISALIGNMENT 4

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  int shift = planted("shared", "misalign", "", 0) ? MISALIGNMENT : 0;
  return (char *)REAL(clSVMAlloc)(context, flags, size + shift, alignment) + shift;
}

void clSVMFree(cl_context context, void *pointer) {
  REAL(clSVMFree)(context, (char *)pointer - (planted("shared", "misalign", "", 0) ? MISALIGNMENT : 0));
}

// ---- Callbacks

// `early` calls it at once, and `twice` registers it twice.
cl_int clSetEventCallback(cl_event event, cl_int status, void (*notify)(cl_event, cl_int, void *), void *data) {
  if (planted("callback", "early", "", 0)) return notify(event, status, data), CL_SUCCESS;
  if (planted("callback", "twice", "", 0)) REAL(clSetEventCallback)(event, status, notify, data);
  return REAL(clSetEventCallback)(event, status, notify, data);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void (*notify)(cl_mem, void *), void *data) {
  if (planted("callback", "early", "", 0)) return notify(memory, data), CL_SUCCESS;
  return REAL(clSetMemObjectDestructorCallback)(memory, notify, data);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
  STRIKE("build", options ?: "", 0);
  if (notify && planted("callback", "early", "", 0)) notify(program, data), notify = NULL, data = NULL;
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

// ---- Unified shared memory and device addresses
// The site of each call is its name. There, `accept` reports success without making the call.

// The real driver's function. A test has one platform.
static cl_platform_id extension_platform;
#define EXTENSION(name) ((typeof(name) *)REAL(clGetExtensionFunctionAddressForPlatform)(extension_platform, #name))

#define STRIKE_CALL(name) do { \
    STRIKE(#name, "", 0); \
    if (planted(#name, "accept", "", 0)) return CL_SUCCESS; \
  } while (0)

static int usm_shift(void) { return planted("usm", "misalign", "", 0) ? MISALIGNMENT : 0; }

#define ALLOCATION const cl_mem_properties_intel *properties, size_t size, cl_uint alignment, cl_int *status
#define ALLOCATE(name, ...) \
  if (planted(#name, "accept", "", 0)) return *status = CL_SUCCESS, NULL; \
  STRIKE_CREATION(#name, "", size); \
  return (char *)EXTENSION(name)(__VA_ARGS__, properties, size + usm_shift(), alignment, status) + usm_shift()

static void *allocate_host(cl_context context, ALLOCATION) { ALLOCATE(clHostMemAllocINTEL, context); }

static void *allocate_device(cl_context context, cl_device_id device, ALLOCATION) {
  ALLOCATE(clDeviceMemAllocINTEL, context, device);
}

static void *allocate_shared(cl_context context, cl_device_id device, ALLOCATION) {
  ALLOCATE(clSharedMemAllocINTEL, context, device);
}

static cl_int free_usm(cl_context context, char *pointer) {
  STRIKE_CALL(clMemFreeINTEL);
  return EXTENSION(clMemFreeINTEL)(context, pointer - usm_shift());
}

static cl_int free_usm_blocking(cl_context context, char *pointer) {
  STRIKE_CALL(clMemBlockingFreeINTEL);
  // The memory is kept, since a kernel that still reads it would crash by chance.
  if (planted("blockingFree", "early", "", 0)) return CL_SUCCESS;
  return EXTENSION(clMemBlockingFreeINTEL)(context, pointer - usm_shift());
}

static cl_int query_usm(cl_context context, const void *pointer, cl_uint query, ANSWER) {
  STRIKE_CALL(clGetMemAllocInfoINTEL);
  cl_int status = EXTENSION(clGetMemAllocInfoINTEL)(context, pointer, query, room, out, size);
  return falsify("allocation", query, status, room, out);
}

static cl_int fill_usm(cl_command_queue queue, void *to, const void *pattern, size_t period, size_t size, WAITS) {
  STRIKE_CALL(clEnqueueMemFillINTEL);
  return EXTENSION(clEnqueueMemFillINTEL)(queue, to, pattern, period, size, count, waits, event);
}

static cl_int copy_usm(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t size, WAITS) {
  STRIKE_CALL(clEnqueueMemcpyINTEL);
  return EXTENSION(clEnqueueMemcpyINTEL)(queue, blocking, to, from, size, count, waits, event);
}

extern cl_int clSetKernelArgDevicePointerEXT(cl_kernel, cl_uint, cl_ulong);

static cl_int set_device_pointer(cl_kernel kernel, cl_uint index, cl_ulong address) {
  STRIKE_CALL(clSetKernelArgDevicePointerEXT);
  return EXTENSION(clSetKernelArgDevicePointerEXT)(kernel, index, address);
}

// A name without a stand-in gives NULL.
static void *usm_stand_in(cl_platform_id platform, const char *name) {
  static const struct { const char *name; void *function; } stand_ins[] = {
    {"clHostMemAllocINTEL", allocate_host}, {"clDeviceMemAllocINTEL", allocate_device},
    {"clSharedMemAllocINTEL", allocate_shared}, {"clMemFreeINTEL", free_usm},
    {"clMemBlockingFreeINTEL", free_usm_blocking}, {"clGetMemAllocInfoINTEL", query_usm},
    {"clEnqueueMemFillINTEL", fill_usm}, {"clEnqueueMemcpyINTEL", copy_usm},
    {"clSetKernelArgDevicePointerEXT", set_device_pointer},
  };
  extension_platform = platform;
  for (size_t n = 0; n < sizeof stand_ins / sizeof *stand_ins; n++)
    if (!strcmp(name, stand_ins[n].name)) return stand_ins[n].function;
  return NULL;
}

// ---- Command buffers

static cl_int (*real_replay)(cl_uint, cl_command_queue *, void *, WAITS);

static cl_int replay(cl_uint queue_count, cl_command_queue *queues, void *commands, WAITS) {
  STRIKE("replay", "", 0);
  return real_replay(queue_count, queues, commands, count, waits, event);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
  void *real = REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
  if (!real) return NULL;
  if (strcmp(name, "clEnqueueCommandBufferKHR")) return usm_stand_in(platform, name) ?: real;
  real_replay = real;
  return replay;
}
