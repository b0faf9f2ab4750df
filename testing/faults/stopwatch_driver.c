// An OpenCL library that forwards to the real loader, and appends a line with the milliseconds and the kernel's
// name of each launch of a millisecond or more to the file CLBENCH_LAUNCH_TIMES.
// The times are the device's own. But with CLBENCH_ITEM_NANOSECONDS it is a slow device: each launch takes that
// much longer for each of its work-items, and only this delay is written down, so that no load can change it.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REAL(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))
enum { NAME_SIZE = 256 };

static void write_down(double milliseconds, char *name) {
  FILE *file = milliseconds >= 1 ? fopen(getenv("CLBENCH_LAUNCH_TIMES"), "a") : NULL;
  if (file) fprintf(file, "%.1f %s\n", milliseconds, name), fclose(file);
  free(name);
}

static void on_complete(cl_event event, cl_int status, void *name) {
  cl_ulong start = 0, end = 0;
  REAL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
  REAL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
  write_down(status == CL_COMPLETE && end > start ? (end - start) / 1e6 : 0, name);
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
  } else REAL(clSetEventCallback)(*launch, CL_COMPLETE, on_complete, name);
  if (!event) REAL(clReleaseEvent)(own);
  return status;
}
