/** Checking on a real driver's run that its known bugs claim no more than they do, and hide nothing. */
import assert from "node:assert/strict";
import { compilePatterns } from "../../base/patterns.ts";
import { problemsIn, subcaseId } from "../../base/result.ts";
import { passedIds } from "../../base/subcase_keys.ts";
import { CL } from "../../mod.ts";
import { DRIVERS, knownBugsOf } from "../../suites/known/mod.ts";
import { clbench } from "../helpers/cli.ts";
import { claiming, refusing, rewriting } from "../helpers/drivers.ts";

const at = (sites, fault) => sites.map((site) => ({ at: site, ...fault }));

/** Subcases whose wrong value is an answer of the driver, rather than something read from memory. */
const WRONG_ANSWERS = {
  "api/answers": [claiming(CL.DEVICE_DEVICE_ENQUEUE_CAPABILITIES, "")],
  "api/consistency": [rewriting("kernel void macros", "kernel vod macros")],
  "api/minimums": [claiming(CL.DEVICE_PRINTF_BUFFER_SIZE, 1)],
  "api/queries/subBuffer": [{ at: "memory", do: "add", match: CL.MEM_HOST_PTR, value: 1 }],
  "api/queries/subDevices": [{
    at: "context",
    do: "set",
    match: CL.CONTEXT_NUM_DEVICES,
    value: 99,
  }],
  "callbacks/failure/failedAlready": [{ at: "callback", do: "twice" }],
  "printf": [{ at: "kernel", do: "chatter", text: "?" }],
  "queue/profiling": [{ at: "profile", do: "set", value: 7 }],
  "usm/blockingFree": [{ at: "event", do: "add", match: CL.COMMAND_NDRANGE_KERNEL, value: 100 }],
};

/** Subcases of a single answer that the driver leaves uninitialised, or that cannot be changed from outside. */
const ONE_ANSWER = [
  "api/kernelQueries/localMemory",
  "api/queries/kernel/attributes",
  "commandbuffer/replays",
  "compiler/directed/choiceOfId",
  "compiler/directed/copyWithinArray",
  "compiler/directed/unoptimisedIdInHelper",
  "compiler/log",
  "compiler/programs/rebuildAfterFailure",
  "compiler/sources/quotedInclude",
  "events/failure/failed_already",
  "language/additions",
  "language/initialisers",
  "language/kernels/variables",
  "language/programs",
  "language/types/packed",
  "printf/result",
  "threads/references",
];

/** Subcases whose known bug leaves nothing else to be seen, and the call to refuse in each. */
const NOTHING_FOLLOWS = {
  "callbacks/builds/failedCompile": "clCompileProgram",
  "callbacks/failure/userEvent": "clSetEventCallback",
  "usm/queries/host/device": "clGetMemAllocInfoINTEL",
};

/** A fault that changes what a subcase shows, in the same kind of way as its known bug if it can. */
function secondFault(id, { kind, call }) {
  const invalidCall = id.match(/^(?:api\/errors\/\w+|usm\/errors)\/(\w+)/)?.[1];
  const hasOneAnswer = ONE_ANSWER.some((start) => id.startsWith(start));
  if (invalidCall || kind === "refused" && !hasOneAnswer) {
    return { env: refusing(invalidCall ?? call.match(/\w+/)[0]) };
  }
  // The bytes that a sequence's bug leaves are garbage, so only another kind of failure can show beside them.
  if (id.startsWith("sequences/") && kind === "wrong-value") {
    return { env: refusing("clEnqueueMarkerWithWaitList") };
  }
  if (id in NOTHING_FOLLOWS) return { env: refusing(NOTHING_FOLLOWS[id]) };
  if (/crash|timeout/.test(kind) || hasOneAnswer) {
    return { faults: at(["source", "image", "buffer", "wait"], { do: "exit" }) };
  }
  if (kind === "leak") {
    return { faults: at(["finish", "kernel"], { do: "keepHeap", value: 2 ** 16 }) };
  }
  // The log would still have the known error, which comes before the kernel.
  if (kind === "build" && id.startsWith("language/")) {
    return { faults: at(["source"], { do: "exit" }) };
  }
  if (kind === "build" && id.startsWith("spirv/")) {
    return { faults: at(["module"], { do: "exit" }) };
  }
  if (kind === "build") return { faults: [rewriting("kernel void", "kernel vod")] };
  const [, faults] = Object.entries(WRONG_ANSWERS).find(([start]) => id.startsWith(start)) ?? [];
  return { faults: faults ?? at(["read", "readImage"], { do: "garble" }) };
}

/** Whether an entry that is seen beside `bug` could excuse the same kind of failure in a subcase. */
export function couldBeExcused(driver, bug, id) {
  const kindsOf = ({ symptom }) => [symptom].flat().map(({ kind }) => kind);
  return driver.bugs.some((other) =>
    kindsOf(other).some((kind) => kindsOf(bug).includes(kind)) &&
    // Invalid calls are told apart by their status, and the results of built-ins by their inputs.
    (other === bug || !other.id.includes("invalid-call") && !kindsOf(other).includes("result")) &&
    compilePatterns([other.cases ?? [], other.sometimes ?? []].flat())(id)
  );
}

/** The entries that claim a subcase which passes, or whose control did not pass although they showed. */
export function inexactEntries({ devices: [device], results }) {
  const passed = results.flatMap(passedIds);
  const overstated = knownBugsOf(device).filter(({ isSeenHere }) => isSeenHere)
    .flatMap(({ id, alwaysShowsIn }) =>
      passed.filter(alwaysShowsIn).slice(0, 1).map((at) => `${id} claims ${at}`)
    );
  const shown = new Set(results.flatMap(({ bugs = [] }) => bugs.map(({ id }) => id)));
  const driver = DRIVERS.find(({ platform }) => platform === device.platform);
  const uncontrolled = driver.bugs.filter((bug) =>
    bug.control && shown.has(bug.id) &&
    passed.filter(compilePatterns(bug.control)).every((id) => couldBeExcused(driver, bug, id))
  );
  return [...overstated, ...uncontrolled.map(({ id }) => `${id} has no control that passed`)];
}

/** The arguments and the setting of a run in which a call always gives the status that a known bug gave once. */
function sameStatusEverywhere(bug, { result, failure: { call, status } }) {
  const controls = [DRIVERS.flatMap(({ bugs }) => bugs).find(({ id }) => id === bug).control]
    .flat();
  const cases = controls.map((pattern) =>
    result.id.startsWith("api/errors") ? result.id : pattern.split("/")[0]
  );
  return [cases, { env: refusing(call.match(/\w+/)[0], CL[status.slice("CL_".length)]) }];
}

/**
 * Expects a red run from one subcase of each known bug among `results` with a second fault in it, and from
 * a driver that returns a bug's wrong status for every call.
 */
export async function expectNothingHidden(results, driver, options) {
  const examples = new Map();
  for (const result of results) {
    for (const { key, failure, known } of problemsIn(result)) {
      // A crash between two subcases has no subcase to run again.
      if (!known || (result.subcases && !key)) continue;
      // No fault can be planted in a mapping.
      if (key.endsWith("/map_read")) continue;
      for (const bug of failure.bugs) {
        if (!examples.has(bug)) examples.set(bug, { result, key, failure });
      }
    }
  }
  assert.notEqual(examples.size, 0);
  const hidden = [];
  for (const [bug, { result, key, failure }] of examples) {
    const id = subcaseId(result.id, key);
    const args = [result.id, ...key ? ["--subcase", key] : [], "--expect", "known", ...options];
    const { code } = await clbench(args, { driver, ...secondFault(id, failure) });
    if (code !== 1) hidden.push(`${bug} in ${id}: exit status ${code}`);
    if (!/refused|wrong-status/.test(failure.kind) || failure.call.endsWith("KHR")) continue;
    const [cases, setting] = sameStatusEverywhere(bug, { result, failure });
    const line = [...cases, "--fail-fast", "--expect", "known", ...options];
    const everywhere = await clbench(line, { driver, ...setting });
    if (everywhere.code !== 1) hidden.push(`${bug} everywhere: exit status ${everywhere.code}`);
  }
  assert.deepEqual(hidden, []);
}
