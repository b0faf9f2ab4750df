/** A reproducer as a C program that needs nothing but `cc FILE -lOpenCL`. */
import type { DeviceIdentity } from "../../ffi/mod.ts";
import type { Reproducer, ReproducerArgument, ReproducerCheck } from "./reproducer.ts";

/** A C string literal. Whatever is not plain ASCII, or could end it or make a trigraph, is escaped. */
function cLiteral(text: string): string {
  const characters = Array.from(new TextEncoder().encode(text), (byte) => {
    const character = String.fromCharCode(byte);
    if (character === "\n") return "\\n";
    if (/["\\]/.test(character)) return `\\${character}`;
    return /[ -~]/.test(character) ? character : `\\${byte.toString(8).padStart(3, "0")}`;
  });
  return `"${characters.join("").replace(/(?<=\?)\?/g, "\\?")}"`;
}

/** An initialiser with sixteen bytes a line. */
function initialiser(bytes: readonly number[]): string {
  const items = bytes.map((byte, index) =>
    `${index % 16 ? " " : "\n    "}0x${byte.toString(16).padStart(2, "0")},`
  );
  return `{${items.join("")}\n  }`;
}

function setArgument(argument: ReproducerArgument, n: number): string {
  if ("local" in argument) return `  CHECK(clSetKernelArg(kernel, ${n}, ${argument.local}, NULL));`;
  if ("value" in argument) {
    return `  CHECK(clSetKernelArg(kernel, ${n}, sizeof(cl_uint), &(cl_uint){${argument.value}}));`;
  }
  return `  unsigned char bytes${n}[] = ${initialiser(argument.buffer)};
  cl_mem buffer${n} = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof bytes${n}, bytes${n}, &status);
  CHECK(status);
  CHECK(clSetKernelArg(kernel, ${n}, sizeof(cl_mem), &buffer${n}));`;
}

function check({ what, argument, offset, size, expected, allowed }: ReproducerCheck): string {
  const tests = allowed.map(([low, high]) =>
    low === high ? `bits == ${low}u` : `(bits >= ${low}u && bits <= ${high}u)`
  );
  return `  bits = read_bits(queue, buffer${argument}, ${offset}, ${size});
  printf("%s\\n  expected %s\\n  actual   0x%0${2 * size}llx\\n", ${cLiteral(what)}, ${
    cLiteral(expected)
  }, bits);
  wrong |= !(${tests.join(" || ")});`;
}

/** The program. It prefers the device on which the failure was found. */
export function toCProgram(reproducer: Reproducer, title: string, device: DeviceIdentity): string {
  const { source, kernel, flags, args, items, checks } = reproducer;
  const lines = source.split("\n").filter((line) => line.trim()).map((line) =>
    `  ${cLiteral(`${line}\n`)}`
  );
  return `// Build with: cc FILE -lOpenCL. It exits 1 if the driver is wrong, and 0 if it is right.
// An argument names the device by a part of its name.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) do { \\
    cl_int error = (call); \\
    if (error) printf("line %d: error %d\\n", __LINE__, error), exit(1); \\
  } while (0)

static const char *source =
${lines.join("\n")};

// The device with this name, or else the first one.
static cl_device_id find_device(const char *wanted) {
  cl_platform_id platforms[16];
  cl_device_id devices[64], first = NULL;
  cl_uint platform_count = 0, count;
  clGetPlatformIDs(16, platforms, &platform_count);
  for (cl_uint p = 0; p < platform_count && p < 16; p++) {
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, &count)) continue;
    for (cl_uint d = 0; d < count && d < 64; d++) {
      char name[1024] = "";
      clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
      if (strstr(name, wanted)) return devices[d];
      if (!first) first = devices[d];
    }
  }
  if (!first) puts("there is no OpenCL device"), exit(2);
  return first;
}

static unsigned long long read_bits(cl_command_queue queue, cl_mem buffer, size_t at, size_t size) {
  unsigned long long bits = 0;
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, at, size, &bits, 0, NULL, NULL));
  return bits;
}

int main(int argc, char **argv) {
  cl_int status;
  cl_device_id device = find_device(argc > 1 ? argv[1] : ${cLiteral(device.name)});
  static char text[65536];
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof text, text, NULL);
  printf("%s on %s\\n", ${cLiteral(title)}, text);
  fflush(stdout);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  CHECK(status);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  CHECK(status);
  if (clBuildProgram(program, 1, &device, ${
    cLiteral(`-cl-kernel-arg-info ${flags}`.trim())
  }, NULL, NULL)) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    printf("the kernel does not build:\\n%s\\n", text);
    return 1;
  }
  cl_kernel kernel = clCreateKernel(program, ${cLiteral(kernel)}, &status);
  CHECK(status);

${args.map(setArgument).join("\n")}
  size_t items = ${items};
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
  CHECK(clFinish(queue));

  int wrong = 0;
  unsigned long long bits;
${checks.map(check).join("\n")}
  puts(wrong ? "WRONG" : "right");
  return wrong;
}
`;
}
