/** Each command that the typed layer wraps has one argument misread, and some case must notice. */
import assert from "node:assert/strict";
import { expectCaught, withFaults } from "../../testing/helpers/cli.ts";
import { misreading, refusing } from "../../testing/helpers/drivers.ts";

const WHOLE = "--subcase copy_host_ptr";
const waits = (
  key,
) => ["num_events_in_wait_list", "less", `events/waitList --subcase alone/${key}`];

const MISREADINGS = {
  clCreateSubBuffer: ["buffer_create_info", "origin", "buffers/write --subcase sub_plain"],
  clEnqueueReadBuffer: ["offset", "zero", `buffers/read ${WHOLE}`],
  clEnqueueWriteBuffer: ["size", "less", `buffers/write ${WHOLE}`],
  clEnqueueCopyBuffer: ["dst_offset", "less", `buffers/copy ${WHOLE}`],
  clEnqueueFillBuffer: ["offset", "zero", `buffers/fill ${WHOLE}`],
  clEnqueueMapBuffer: ["offset", "less", `buffers/mapRead ${WHOLE}`],
  clEnqueueReadBufferRect: ["host_origin", "origin", `buffers/readRect ${WHOLE}`],
  clEnqueueWriteBufferRect: ["buffer_slice_pitch", "zero", `buffers/writeRect ${WHOLE}`],
  clEnqueueCopyBufferRect: ["src_origin", "origin", `buffers/copyRect ${WHOLE}`],
  clEnqueueNDRangeKernel: ["global_work_offset", "zero", `buffers/kernel ${WHOLE}`],
  clEnqueueSVMMemcpy: ["size", "less", "svm/copy"],
  clEnqueueSVMMemFill: ["pattern_size", "less", "svm/fill"],
  clEnqueueSVMMap: waits("svm/mapRead"),
  clEnqueueSVMUnmap: ["svm_ptr", "zero", "svm/mapRead"],
  clEnqueueUnmapMemObject: waits("buffers/unmap"),
  clEnqueueMigrateMemObjects: waits("buffers/migrate"),
  clEnqueueMarkerWithWaitList: waits("queue/marker"),
  clEnqueueBarrierWithWaitList: waits("queue/barrier"),
  clEnqueueReadImage: waits("images/read"),
  clEnqueueWriteImage: waits("images/write"),
  clEnqueueCopyImage: waits("images/copy"),
  clEnqueueFillImage: waits("images/fill"),
  clEnqueueMapImage: waits("images/mapRead"),
  clEnqueueCopyImageToBuffer: waits("images/toBuffer"),
  clEnqueueCopyBufferToImage: waits("images/fromBuffer"),
};

for (const [call, [parameter, how, line]] of Object.entries(MISREADINGS)) {
  Deno.test(`${line.split(" ")[0]} notices that ${call} misreads ${parameter}`, async () => {
    await expectCaught(line, { env: misreading(call, parameter, how) });
  });
}

const SHORT_SHARED_COPY = { env: misreading("clEnqueueSVMMemcpy", "size", "less") };
const SHIFTED_MAP = { env: misreading("clEnqueueMapBuffer", "offset", "less") };

/** The cases on memory that the table above does not reach, each with a fault that it must notice. */
const MEMORY_FAULTS = {
  [`buffers/mapWrite ${WHOLE}`]: SHIFTED_MAP,
  [`buffers/mapOverwrite ${WHOLE}`]: SHIFTED_MAP,
  [`buffers/migrate ${WHOLE}`]: withFaults({ at: "migrate", do: "zero" }),
  "svm/read": SHORT_SHARED_COPY,
  "svm/write": SHORT_SHARED_COPY,
  "svm/unmapped": SHORT_SHARED_COPY,
  "svm/fill": withFaults({ at: "fillShared", do: "short" }),
  "svm/mapRead": withFaults({ at: "mapShared", do: "garble" }),
  "svm/mapWrite": withFaults({ at: "unmapShared", do: "garble" }),
  "svm/mapOverwrite": withFaults({ at: "unmapShared", do: "garble" }),
  "svm/kernel": withFaults({ at: "kernel", do: "drop" }),
  "svm/alignment": withFaults({ at: "shared", do: "misalign" }),
};

for (const [line, setting] of Object.entries(MEMORY_FAULTS)) {
  Deno.test(`${line.split(" ")[0]} notices a wrong value`, async () => {
    assert.equal((await expectCaught(line, setting)).failure.kind, "wrong-value");
  });
}

const INVALID_CALLS = {
  imageTransfers: "clEnqueueReadImage/null_queue",
  imageCopies: "clEnqueueCopyImage/null_queue",
  images: "clCreateImage/null_format",
  platform: "clSetEventCallback/null_callback",
  programs: "clCreateProgramWithBinary/garbage",
  kernels: "clEnqueueNDRangeKernel/null_queue",
  svm: "clEnqueueSVMMemFill/null_queue",
};

for (const [name, key] of Object.entries(INVALID_CALLS)) {
  Deno.test(`api/errors/${name} notices a wrong status`, async () => {
    const env = refusing(key.split("/")[0]);
    const { message } = await expectCaught(`api/errors/${name} --subcase ${key}`, { env });
    assert.match(message, /returned CL_INVALID_PLATFORM .*, not CL_INVALID/);
  });
}
