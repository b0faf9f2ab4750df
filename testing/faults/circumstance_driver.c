// An OpenCL library that forwards to the real loader, but gets one call wrong in one circumstance.
// CLBENCH_PAIR holds the call, the numbers of its arguments for the wait list's length and for the status
// (or -1), a condition, an effect, and a number for each of those two.
//
// Conditions: always, event, noEvent, waitList, otherThread, inCallback, overlap (another thread is in the
// same call), argument (that argument is not 0), queue (it has these properties), memory (the first memory
// object has these flags), twoKinds (the two of a copy have different flags), subBuffer, and
// rebound (a launch's first argument has changed from SVM to a buffer).
// Effects on the call: drop (a marker takes its place), crash, waits (its wait list is ignored), and status (it
// is not made, and gives that status).
// On the argument of that number: zero, one, less (by 1, if it is above 1), narrow (cut to 31 bits), and for
// the first of the three sizes that it points to, origin (taken as 0) and region (less by 1).
// On the callbacks of its event: silent, early and again.
//
// Every argument of these calls fills one integer register or stack slot, so one wrapper fits them all.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef unsigned long word;
#define EACH(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#define PARAMETER(n) word a##n
#define NAME(n) a##n
#define ELEMENT(n) args[n]
typedef word Function(EACH(PARAMETER));
#define REAL(name) ((word (*)(word, ...))dlsym(RTLD_NEXT, name))
#define IS(variable, text) !strcmp(variable, text)

enum { QUEUE_PROPERTIES = 0x1093, MEM_FLAGS = 0x1101, MEM_PARENT = 0x1107, INVALID_VALUE = -30 };

static char planted[64], condition[16], effect[16];
static int waits_at, status_at;
static long condition_number, effect_number;
// clbench makes the calls of a callback on a helper thread, while the driver's thread waits.
static _Atomic int open_callbacks;
static _Thread_local int callback_depth;
// The latest event of a faulty call, until it is released.
static _Atomic word marked;
// The latest kernel whose first argument was set to SVM, and whether it still is.
static word shared_kernel, is_shared_now;

__attribute__((constructor)) static void read_pair(void) {
  sscanf(getenv("CLBENCH_PAIR"), "%63s %d %d %15s %ld %15s %ld", planted, &waits_at, &status_at, condition,
         &condition_number, effect, &effect_number);
}

static word ask(const char *call, word object, word query) {
  word answer = 0;
  REAL(call)(object, query, sizeof answer, &answer, NULL);
  return answer;
}

static int holds(const word *args) {
  static _Atomic int inside;
  word memory = strstr(planted, "Enqueue") ? args[1] : args[0];
  if (IS(condition, "event")) return args[waits_at + 2] != 0;
  if (IS(condition, "noEvent")) return args[waits_at + 2] == 0;
  if (IS(condition, "waitList")) return (unsigned)args[waits_at] > 0;
  if (IS(condition, "otherThread")) return gettid() != getpid();
  if (IS(condition, "inCallback")) return callback_depth > 0 || (open_callbacks > 0 && gettid() != getpid());
  if (IS(condition, "argument")) return (unsigned)args[condition_number] != 0;
  if (IS(condition, "queue")) return !!(ask("clGetCommandQueueInfo", args[0], QUEUE_PROPERTIES) & condition_number);
  if (IS(condition, "memory")) return !!(ask("clGetMemObjectInfo", memory, MEM_FLAGS) & condition_number);
  if (IS(condition, "twoKinds"))
    return ask("clGetMemObjectInfo", args[1], MEM_FLAGS) != ask("clGetMemObjectInfo", args[2], MEM_FLAGS);
  if (IS(condition, "rebound")) return args[1] == shared_kernel && !is_shared_now;
  if (IS(condition, "subBuffer")) return ask("clGetMemObjectInfo", memory, MEM_PARENT) != 0;
  if (IS(condition, "overlap")) {
    int others = inside++;
    usleep(20);
    inside--;
    return others > 0;
  }
  return 1;
}

static void misread(word *argument, word sizes[3]) {
  if (*argument && (IS(effect, "origin") || IS(effect, "region"))) {
    *argument = (word)memcpy(sizes, (void *)*argument, 3 * sizeof *sizes);
    argument = sizes;
  }
  if (IS(effect, "zero") || IS(effect, "origin")) *argument = 0;
  if (IS(effect, "one")) *argument = 1;
  if (IS(effect, "narrow")) *argument &= 0x7fffffff;
  if ((IS(effect, "less") || IS(effect, "region")) && (unsigned)*argument > 1) --*argument;
}

static word forward(const char *call, Function *real, word *args) {
  if (IS(call, "clSetKernelArgSVMPointer") && !(unsigned)args[1]) shared_kernel = args[0], is_shared_now = 1;
  if (IS(call, "clSetKernelArg") && !(unsigned)args[1] && args[0] == shared_kernel) is_shared_now = 0;
  if (!IS(call, planted) || !holds(args)) return real(EACH(ELEMENT));
  if (IS(effect, "crash")) abort();
  if (IS(effect, "status") && status_at < 0) return effect_number;
  if (IS(effect, "status")) return args[status_at] ? *(int *)args[status_at] = effect_number, 0 : 0;
  if (IS(effect, "drop") && waits_at < 0) return 0;
  if (IS(effect, "drop"))
    return REAL("clEnqueueMarkerWithWaitList")(args[0], args[waits_at], args[waits_at + 1], args[waits_at + 2]);
  if (IS(effect, "waits")) args[waits_at] = args[waits_at + 1] = 0;
  word sizes[3];
  misread(args + effect_number, sizes);
  word result = real(EACH(ELEMENT));
  if (waits_at >= 0 && args[waits_at + 2]) marked = *(word *)args[waits_at + 2];
  return result;
}

#define WRAP(call) word call(EACH(PARAMETER)) { \
    return forward(#call, dlsym(RTLD_NEXT, #call), (word[]){EACH(NAME)}); \
  }
WRAP(clCompileProgram)
WRAP(clCreateBuffer)
WRAP(clCreateImage)
WRAP(clCreateKernel)
WRAP(clCreateProgramWithBinary)
WRAP(clCreateProgramWithBuiltInKernels)
WRAP(clCreateSubBuffer)
WRAP(clEnqueueBarrierWithWaitList)
WRAP(clEnqueueCopyBuffer)
WRAP(clEnqueueCopyBufferRect)
WRAP(clEnqueueCopyBufferToImage)
WRAP(clEnqueueCopyImage)
WRAP(clEnqueueCopyImageToBuffer)
WRAP(clEnqueueFillBuffer)
WRAP(clEnqueueFillImage)
WRAP(clEnqueueMapBuffer)
WRAP(clEnqueueMapImage)
WRAP(clEnqueueMarkerWithWaitList)
WRAP(clEnqueueMigrateMemObjects)
WRAP(clEnqueueNativeKernel)
WRAP(clEnqueueNDRangeKernel)
WRAP(clEnqueueReadBuffer)
WRAP(clEnqueueReadBufferRect)
WRAP(clEnqueueReadImage)
WRAP(clEnqueueSVMFree)
WRAP(clEnqueueSVMMap)
WRAP(clEnqueueSVMMemcpy)
WRAP(clEnqueueSVMMemFill)
WRAP(clEnqueueSVMUnmap)
WRAP(clEnqueueUnmapMemObject)
WRAP(clEnqueueWriteBuffer)
WRAP(clEnqueueWriteBufferRect)
WRAP(clEnqueueWriteImage)
WRAP(clFinish)
WRAP(clGetProgramInfo)
WRAP(clSetContextDestructorCallback)
WRAP(clSetKernelArg)
WRAP(clSetKernelArgSVMPointer)
WRAP(clSetMemObjectDestructorCallback)

static Function *real_extension;

static word extension(EACH(PARAMETER)) { return forward(planted, real_extension, (word[]){EACH(NAME)}); }

void *clGetExtensionFunctionAddressForPlatform(word platform, const char *name) {
  void *real = (void *)REAL("clGetExtensionFunctionAddressForPlatform")(platform, name);
  return real && IS(name, planted) ? real_extension = real, (void *)extension : real;
}

typedef struct {
  void (*notify)(word, int, word);
  word event, data;
  int status, repeats;
} Callback;

static void *call_again(void *given) {
  Callback *callback = given;
  usleep(100000);
  callback->notify(callback->event, callback->status, callback->data);
  return NULL;
}

static void on_event(word event, int status, Callback *callback) {
  pthread_t thread;
  callback_depth++;
  open_callbacks++;
  callback->notify(event, status, callback->data);
  open_callbacks--;
  callback_depth--;
  if (callback->repeats) pthread_create(&thread, NULL, call_again, callback), pthread_detach(thread);
}

static word set_callback(word event, int status, void (*notify)(word, int, word), word data) {
  if (!notify) return INVALID_VALUE;
  if (event == marked && IS(effect, "silent")) return 0;
  if (event == marked && IS(effect, "early")) return notify(event, status, data), 0;
  Callback *callback = malloc(sizeof *callback);
  *callback = (Callback){notify, event, data, status, event == marked && IS(effect, "again")};
  return REAL("clSetEventCallback")(event, status, on_event, callback);
}

word clSetEventCallback(EACH(PARAMETER)) {
  return forward("clSetEventCallback", (Function *)set_callback, (word[]){EACH(NAME)});
}

int clReleaseEvent(word event) {
  if (event == marked) marked = 0;
  return REAL("clReleaseEvent")(event);
}
