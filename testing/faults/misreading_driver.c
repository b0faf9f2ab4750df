// An OpenCL library that forwards to the real loader, but misreads one argument of one command.
// CLBENCH_MISREAD holds the call, the argument's number from 0, and what becomes of it:
//   zero    it is taken as 0
//   waits   it and the next one, a wait list's length and its events, are taken as 0
//   less    it is taken as 1 less, if it is above 1
//   narrow  it is cut to 31 bits
//   origin  the first of the three sizes that it points to is taken as 0
//   region  the first of those is taken as 1 less, if it is above 1
//   status  the call is not made, and gives the status that follows this word: through this argument,
//           or as its result if the number is -1
// Every argument of these calls fills one integer register or stack slot, so one wrapper fits them all.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long word;
#define EACH(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13)
#define PARAMETER(n) word a##n
#define NAME(n) a##n
#define ELEMENT(n) args[n]

static word forward(const char *call, word *args) {
  char planted[64], how[16];
  int index, status;
  word sizes[3];
  if (sscanf(getenv("CLBENCH_MISREAD"), "%63s %d %15s %d", planted, &index, how, &status) < 3) abort();
  if (!strcmp(planted, call) && !strcmp(how, "status")) {
    if (index < 0) return status;
    if (args[index]) *(int *)args[index] = status;
    return 0;
  }
  if (!strcmp(planted, call)) {
    word *target = args + index;
    if (*target && (!strcmp(how, "origin") || !strcmp(how, "region"))) {
      *target = (word)memcpy(sizes, (void *)*target, sizeof sizes);
      target = sizes;
    }
    if (!strcmp(how, "waits")) target[0] = target[1] = 0;
    else if (!strcmp(how, "zero") || !strcmp(how, "origin")) *target = 0;
    else if (!strcmp(how, "narrow")) *target &= 0x7fffffff;
    else if ((unsigned)*target > 1) --*target;
  }
  return ((word(*)(EACH(PARAMETER)))dlsym(RTLD_NEXT, call))(EACH(ELEMENT));
}

#define WRAP(call) word call(EACH(PARAMETER)) { return forward(#call, (word[]){EACH(NAME)}); }
WRAP(clCompileProgram)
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
WRAP(clEnqueueNDRangeKernel)
WRAP(clEnqueueReadBuffer)
WRAP(clEnqueueReadBufferRect)
WRAP(clEnqueueReadImage)
WRAP(clEnqueueSVMMap)
WRAP(clEnqueueSVMMemcpy)
WRAP(clEnqueueSVMMemFill)
WRAP(clEnqueueSVMUnmap)
WRAP(clEnqueueUnmapMemObject)
WRAP(clEnqueueWriteBuffer)
WRAP(clEnqueueWriteBufferRect)
WRAP(clEnqueueWriteImage)
WRAP(clEnqueueNativeKernel)
WRAP(clEnqueueSVMFree)
WRAP(clSetContextDestructorCallback)
WRAP(clSetEventCallback)
