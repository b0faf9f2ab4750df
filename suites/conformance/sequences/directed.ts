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

/** The seed of a migration that goes there. */
const TO_THE_HOST = 1;

export const DIRECTED: Readonly<Record<string, Sequence>> = {
  lateSubBuffer: {
    memories: ["sub_plain"],
    steps: [
      step("buffers/write", { target: START }),
      step("buffers/write", { target: { ...START, view: "second" } }),
    ],
  },
  // The control of a bug that only a second migration shows.
  firstUsmMigration: {
    memories: ["shared"],
    steps: [step("usm/migrate", { source: START, seed: TO_THE_HOST })],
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
  finishAfterMapOnOtherDevice: {
    memories: ["coarse", "plain"],
    steps: [
      step("svm/mapRead", { source: START }),
      step("svm/mapRead", { source: START, region: [2051, 1, 1], circumstances: ["subDevice"] }),
      step("buffers/fill", {
        target: { ...START, memory: 1 },
        pattern: 1,
        circumstances: ["finished", "subDevice"],
      }),
    ],
  },
  migratedBufferImage: {
    memories: ["1Dbuffer"],
    steps: [0, TO_THE_HOST].flatMap((seed) => [
      step("images/fill", { target: START, seed }),
      step("images/migrate", { source: START, seed }),
    ]),
  },
};

/** Those whose failure depends on timing, and which are therefore run many times. */
export const RACY: Readonly<Record<string, Sequence>> = {
  mapAfterUnmapInCallback: {
    memories: ["read_only"],
    steps: [
      step("buffers/unmap", { target: START, region: [22, 1, 1], circumstances: ["fromCallback"] }),
      step("buffers/mapRead", { source: START, region: [2051, 1, 1] }),
    ],
  },
  mapAfterUnmapOutOfOrder: {
    memories: ["1Dbuffer"],
    steps: [
      step("images/unmap", {
        target: START,
        region: [61, 1, 1],
        seed: 22672,
        circumstances: ["outOfOrder"],
      }),
      step("images/mapRead", { source: START, region: [23, 1, 1], seed: 14049 }),
    ],
  },
  migrationAfterUnmap: {
    memories: ["sub_coarse"],
    steps: [
      step("svm/unmap", {
        target: { memory: 0, view: "whole", origin: [2026, 0, 0] },
        region: [25, 1, 1],
        seed: 5395,
        circumstances: ["outOfOrder"],
      }),
      step("svm/migrate", {
        source: START,
        region: [100, 1, 1],
        seed: TO_THE_HOST,
        circumstances: ["outOfOrder", "queryInCallback"],
      }),
    ],
  },
  releaseBesideCallbacks: {
    memories: ["plain"],
    steps: [
      step("buffers/fill", { target: START, pattern: 1, circumstances: ["released", "callback"] }),
    ],
  },
  releasedOutOfOrderQueue: {
    memories: ["fine", "plain"],
    steps: [
      step("svm/mapOverwrite", { target: START, circumstances: ["blocking", "outOfOrder"] }),
      step("queue/marker", { source: { ...START, memory: 1 } }),
    ],
  },
};
