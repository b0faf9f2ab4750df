// An OpenCL library that forwards to the real loader, and appends a line with the milliseconds and the kernel's
// name of each launch of a millisecond or more to the file CLBENCH_LAUNCH_TIMES.
// The times are the device's own. But with CLBENCH_ITEM_NANOSECONDS it is a slow device: each launch takes that
// much longer for each of its work-items, and only this delay is written down, so that no load can change it.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REAL(name) ({ static typeof(name) *real; real ?: (real = dlsym(RTLD_NEXT, #name)); })
enum { NAME_SIZE = 256 };

static void write_down(double milliseconds, char *name) {
  FILE *file = milliseconds >= 1 ? fopen(getenv("CLBENCH_LAUNCH_TIMES"), "a") : NULL;
  if (file) fprintf(file, "%.1f %s\n", milliseconds, name), fclose(file);
  free(name);
}

// The launches that have not been seen to end. They are polled, since callbacks make some drivers several times slower.
static struct launch { cl_event event; char *name; struct launch *next; } *pending;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void remember(struct launch *launch) {
  pthread_mutex_lock(&lock);
  launch->next = pending, pending = launch;
  pthread_mutex_unlock(&lock);
}

static void *poll_launches(void *unused) {
  for (;; usleep(5000)) {
    pthread_mutex_lock(&lock);
    struct launch *next = pending;
    pending = NULL;
    pthread_mutex_unlock(&lock);
    for (struct launch *launch; (launch = next);) {
      next = launch->next;
      cl_int status = -1;
      cl_ulong start = 0, end = 0;
      REAL(clGetEventInfo)(launch->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
      if (status > CL_COMPLETE) {
        remember(launch);
        continue;
      }
      REAL(clGetEventProfilingInfo)(launch->event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
      REAL(clGetEventProfilingInfo)(launch->event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
      write_down(status == CL_COMPLETE && end > start ? (end - start) / 1e6 : 0, launch->name);
      REAL(clReleaseEvent)(launch->event);
      free(launch);
    }
  }
  return NULL;
}

__attribute__((constructor)) static void start_polling(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, poll_launches, NULL);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *status) {
  return REAL(clCreateCommandQueue)(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint count, const cl_event *waits,
                              cl_event *event) {
  cl_event own, *launch = event ? event : &own;
  cl_int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count, waits, launch);
  if (status != CL_SUCCESS) return status;
  char *name = calloc(1, NAME_SIZE);
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, NAME_SIZE, name, NULL);
  const char *slowdown = getenv("CLBENCH_ITEM_NANOSECONDS");
  if (slowdown && global) {
    double nanoseconds = atof(slowdown);
    for (cl_uint n = 0; n < dimensions; n++) nanoseconds *= global[n];
    usleep(nanoseconds / 1e3);
    write_down(nanoseconds / 1e6, name);
  } else {
    struct launch *timed = malloc(sizeof *timed);
    *timed = (struct launch){.event = *launch, .name = name};
    REAL(clRetainEvent)(*launch);
    remember(timed);
  }
  if (!event) REAL(clReleaseEvent)(own);
  return status;
}
