/** Reduced findings of `clbench fuzz --target api` that take more than one command, or more than two circumstances. */
import type { Sequence, Step } from "./sequence.ts";

const START = { memory: 0, origin: [0, 0, 0] } satisfies Step["target"];

/** A command on one byte or pixel, in no circumstance. */
const step = (command: string, fields: Partial<Step>): Step => ({
  command,
  region: [1, 1, 1],
  seed: 0,
  circumstances: [],
  ...fields,
});

export const DIRECTED: Readonly<Record<string, Sequence>> = {
  lateSubBuffer: {
    memories: ["sub_plain"],
    steps: [
      step("buffers/write", { target: START }),
      step("buffers/write", { target: { ...START, view: "second" } }),
    ],
  },
  markerWithWaitList: {
    memories: ["plain"],
    steps: [step("queue/marker", { source: START, circumstances: ["event", "waitList"] })],
  },
  releasedAfterRecording: {
    memories: ["plain"],
    steps: [
      step("buffers/fill", { target: START, pattern: 1, circumstances: ["recorded"] }),
      step("buffers/fill", { target: START, pattern: 1, circumstances: ["destructors"] }),
    ],
  },
  migratedBufferImage: {
    memories: ["1Dbuffer"],
    // An odd seed migrates to the host.
    steps: [0, 1].flatMap((seed) => [
      step("images/fill", { target: START, seed }),
      step("images/migrate", { source: START, seed }),
    ]),
  },
};
