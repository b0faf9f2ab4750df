/** That objects answer queries with what they were made with. */
import { CL, QUERIES, statusName, unchecked } from "../../../ffi/mod.ts";
import type { BuiltInSubcase, Fixture } from "../../../runner/mod.ts";
import {
  expectThat,
  expectValue,
  expectValues,
  skipFor,
  subcasesFrom,
} from "../../kit/checks/expect.ts";
import { limit } from "../../kit/device/limits.ts";
import { needsImages, needsOutOfOrder } from "../../kit/device/requirements.ts";
import { contextOfHalves } from "../multidevice/partitions.ts";

const { addressIn, addressOf } = unchecked;

/** Holds each query's answer to a value. An object or an array stands for its address. */
function expectAnswers<Name extends string>(
  t: Fixture,
  ask: (name: Name) => unknown,
  expected: Partial<Record<Name, unknown>>,
): void {
  const plain = (value: unknown, address: (of: never) => bigint): unknown => {
    if (Array.isArray(value)) return value.map((each) => plain(each, address));
    return typeof value === "object" ? address(value as never) : value;
  };
  for (const [name, value] of Object.entries(expected)) {
    const actual = plain(ask(name as Name), addressIn);
    expectValue(t, `the answer to ${name}`, plain(value, addressOf), actual);
  }
}

const SOURCE = `__attribute__((reqd_work_group_size(1, 1, 1)))
  kernel void first(global int *out, int value) {
    volatile local int words[64];
    words[value] = value;
    *out = words[0];
  }

  kernel void second(int unused) {}`;

function subDevices(t: Fixture): void {
  const context = contextOfHalves(t);
  const units = t.device.info("maxComputeUnits") >> 1;
  const kernel = context.build("kernel void step_on(global int *x) { *x = *x * 2 + 1; }").kernel(
    "step_on",
  );
  const buffer = context.createBuffer(Int32Array.of(0));
  for (const [n, part] of context.devices.entries()) {
    expectAnswers(t, part.info.bind(part), { parentDevice: t.device, maxComputeUnits: units });
    expectValues(
      t,
      "the partition's type",
      [CL.DEVICE_PARTITION_EQUALLY, units],
      part.info("partitionType"),
    );
    const queue = context.createQueue({ device: part });
    queue.run(kernel, [buffer], { global: 1 });
    expectValue(
      t,
      "what the parts have made in turn",
      2 ** (n + 1) - 1,
      queue.read(buffer, new Int32Array(1))[0],
    );
  }
}

export const querySubcases = (): BuiltInSubcase[] => [...objectSubcases(), {
  key: "kernel/attributes",
  tests: "query",
  run: attributes,
}];

function attributes(t: Fixture): void {
  const text = t.kernel(SOURCE, "first", "-w").kernelInfo("attributes");
  expectValue(t, "CL_KERNEL_ATTRIBUTES", "reqd_work_group_size(1,1,1)", text.replaceAll(" ", ""));
}

const objectSubcases = (): BuiltInSubcase[] =>
  subcasesFrom({
    device: (t) =>
      expectAnswers(t, t.device.info.bind(t.device), {
        platform: t.device.platform,
        parentDevice: null,
        referenceCount: 1,
      }),
    context(t): void {
      const properties = [CL.CONTEXT_PLATFORM, Number(addressOf(t.device.platform)), 0];
      expectAnswers(t, t.context.info.bind(t.context), {
        numDevices: 1,
        devices: [t.device],
        properties,
      });
    },
    queue(t): void {
      const outOfOrder = !needsOutOfOrder(t.device);
      const queue = t.context.createQueue({ profiling: true, outOfOrder });
      const properties = CL.QUEUE_PROFILING_ENABLE |
        (outOfOrder ? CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
      expectAnswers(t, queue.info.bind(queue), {
        context: t.context,
        device: t.device,
        properties,
        referenceCount: 1,
      });
    },
    buffer(t): void {
      const buffer = t.context.createBuffer(new Uint8Array(123), {
        access: "read_only",
        hostAccess: "write_only",
      });
      expectAnswers(t, buffer.memoryInfo.bind(buffer), {
        type: CL.MEM_OBJECT_BUFFER,
        flags: CL.MEM_READ_ONLY | CL.MEM_HOST_WRITE_ONLY | CL.MEM_COPY_HOST_PTR,
        size: 123,
        hostPtr: null,
        mapCount: 0,
        referenceCount: 1,
        context: t.context,
        associatedMemobject: null,
        offset: 0,
      });
    },
    subBuffer(t): void {
      const offset = limit(t, "memBaseAddrAlign") / 8;
      const array = new Uint8Array(offset + 100);
      const parent = t.context.createBuffer(array, { inPlace: true, access: "write_only" });
      const part = parent.subBuffer({ offset, size: 50 });
      const hostPtr = array.subarray(offset);
      expectAnswers(t, part.memoryInfo.bind(part), {
        size: 50,
        offset,
        associatedMemobject: parent,
        hostPtr,
      });
      using mapping = t.queue.map(part, { offset: 7 });
      expectValue(t, "the address of a mapping", addressOf(hostPtr) + 7n, addressOf(mapping));
    },
    "subBuffer/flags"(t): void {
      const part = t.context.createBuffer(64, {
        access: "write_only",
        hostAccess: "none",
        pinned: true,
      }).subBuffer();
      const flags = CL.MEM_WRITE_ONLY | CL.MEM_HOST_NO_ACCESS | CL.MEM_ALLOC_HOST_PTR;
      expectAnswers(t, part.memoryInfo.bind(part), { flags });
    },
    sampler(t): void {
      skipFor(t, needsImages(t.device));
      const sampler = t.context.createSampler({
        normalized: true,
        addressing: "repeat",
        filter: "linear",
      });
      expectAnswers(t, sampler.info.bind(sampler), {
        context: t.context,
        normalizedCoords: true,
        addressingMode: CL.ADDRESS_REPEAT,
        filterMode: CL.FILTER_LINEAR,
        referenceCount: 1,
      });
    },
    program(t): void {
      const program = t.context.build(SOURCE, { flags: "-w" });
      expectAnswers(t, program.info.bind(program), {
        context: t.context,
        devices: [t.device],
        source: SOURCE,
        numKernels: 2,
      });
      expectValue(
        t,
        "the kernels' names",
        "first,second",
        program.info("kernelNames").split(";").sort(),
      );
      expectAnswers(t, program.buildInfo.bind(program), {
        status: CL.BUILD_SUCCESS,
        options: "-cl-kernel-arg-info -w",
        binaryType: CL.PROGRAM_BINARY_TYPE_EXECUTABLE,
      });
    },
    kernel(t): void {
      const program = t.context.build(SOURCE, { flags: "-w" });
      const kernel = program.kernel("first");
      expectAnswers(t, kernel.kernelInfo.bind(kernel), {
        functionName: "first",
        numArgs: 2,
        context: t.context,
        program,
      });
      expectAnswers(t, kernel.info.bind(kernel), { compileWorkGroupSize: [1, 1, 1] });
      expectValue(
        t,
        "the required size of a kernel without one",
        "0,0,0",
        program.kernel("second").info("compileWorkGroupSize"),
      );
      const local = kernel.info("localMemSize");
      expectThat(t, "CL_KERNEL_LOCAL_MEM_SIZE", local, local >= 256, "at least 256");
    },
    "subDevices/parts": subDevices,
    "subDevices/context"(t): void {
      const context = contextOfHalves(t);
      const { devices } = context;
      expectAnswers(t, context.info.bind(context), { numDevices: devices.length, devices });
    },
  });

const ANSWER_BYTES: Readonly<Record<string, number>> = { bool: 4, uint: 4, size: 8, handle: 8 };

/** An OpenCL 3.0 device answers every core query, with a value of that query's type. */
export const answerSubcases = (): BuiltInSubcase[] =>
  Object.entries(QUERIES.device).filter(([name]) => !/(Khr|Amd|Intel|Nv)$|^half/.test(name))
    .map(([key, [constant, kind]]) => ({
      key,
      run(t): void {
        const size = new BigUint64Array(1);
        const given = { device: t.device, param_name: CL[constant], param_value_size_ret: size };
        const status = unchecked.statusOf("clGetDeviceInfo", given);
        skipFor(
          t,
          status !== CL.SUCCESS && t.device.version < 3 && "it may be newer than the device",
        );
        expectValue(t, "the status", "CL_SUCCESS", statusName(status));
        expectValue(t, "the answer's size", ANSWER_BYTES[kind] ?? size[0], size[0]);
      },
    }));
