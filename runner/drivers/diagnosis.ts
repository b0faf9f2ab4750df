/** Why OpenCL does not work on this machine, and what to do about it. */
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { libraryName } from "../../ffi/mod.ts";
import {
  describeFailure,
  type Reply,
  type WorkerFailure,
  type WorkerOptions,
  WorkerProcess,
} from "../workers/process.ts";
import type { PlatformListing } from "../workers/protocol.ts";
import { FILENAMES, findIcds, type Icd, isolate, platformKey, vendorsPath } from "./icd.ts";
import { remediesFor } from "./remedies.ts";

/** One thing that was found. A `note` is harmless while some other device works. */
export interface Observation {
  status: "ok" | "note" | "problem";
  /** The loader or the driver that it is about. */
  subject: string;
  text: string;
  remedy?: string;
  /** It is a device on which a kernel ran. */
  usable?: boolean;
}

const REMEDIES = remediesFor(Deno.build.os);

/** What helps when a platform has no device, by its name. */
const EMPTY_PLATFORM_REMEDIES: [RegExp, string][] = [
  [/rusticl/i, "Set RUSTICL_ENABLE=llvmpipe, or name your GPU's driver there: radeonsi, iris."],
  [/clover/i, "Clover drives only older AMD GPUs. Without one, it can be ignored."],
  [/nvidia/i, "Check that nvidia-smi works, and that CUDA_VISIBLE_DEVICES does not hide the GPU."],
  [/./, REMEDIES.noDevice],
];

const FAILURE_VERBS: Record<WorkerFailure["reason"], string> = {
  unstarted: "does not start",
  crash: "crashes",
  timeout: "hangs",
  refused: "returns an error",
  interrupted: "was interrupted",
};

async function list(launch: WorkerOptions): Promise<Reply<PlatformListing[]>> {
  await using worker = new WorkerProcess(launch);
  return await worker.ask("platforms", {});
}

async function tryDevices(
  subject: string,
  platforms: PlatformListing[],
  launch: WorkerOptions,
): Promise<Observation[]> {
  const observations: Observation[] = [];
  for (const { name, devices, error } of platforms) {
    if (error) {
      const remedy = "Reinstall this driver.";
      observations.push({ status: "problem", subject, text: `${name}: ${error}`, remedy });
    } else if (devices.length === 0) {
      const [, remedy] = EMPTY_PLATFORM_REMEDIES.find(([platform]) => platform.test(name))!;
      observations.push({
        status: "note",
        subject,
        text: `platform ${name} has no device`,
        remedy,
      });
    }
    for (const device of devices) {
      await using worker = new WorkerProcess(launch);
      const reply = await worker.ask("probe", { device: device.id });
      const title = `${device.name} (${name} ${device.driver})`;
      const works = reply.ok && reply.value.compiled
        ? "runs a kernel"
        : "opens, but has no compiler";
      observations.push(
        reply.ok ? { status: "ok", subject, text: `${title} ${works}`, usable: true } : {
          status: "problem",
          subject,
          text: `${title} cannot run a kernel: ${describeFailure(reply)}`,
          remedy: "Reinstall or update this driver, and check that its cache folder is writable.",
        },
      );
    }
  }
  return observations;
}

function unloadable(
  { source, library }: Icd,
  message: string,
): Pick<Observation, "text" | "remedy"> {
  if (library !== library.trim()) {
    return {
      text: `the library's name, ${JSON.stringify(library)}, has a stray space or line ending`,
      remedy: `Save ${source} with the name alone and Unix line endings.`,
    };
  }
  const missing = isAbsolute(library) && !existsSync(library)
    ? library
    : message.match(/([^:\s][^:]*): cannot open shared object file/)?.[1];
  if (missing === undefined) {
    return { text: `${library} cannot be loaded: ${message}`, remedy: "Reinstall this driver." };
  }
  return missing === library
    ? { text: `its library ${library} is missing`, remedy: `Reinstall it, or remove ${source}.` }
    : {
      text: `${library} needs ${missing}, which is missing`,
      remedy: `Install the package that has ${missing}, or add its folder to LD_LIBRARY_PATH.`,
    };
}

async function worksFromFolder({ library }: Icd, launch: WorkerOptions): Promise<boolean> {
  using folder = isolate({ source: "a file", library });
  const listed = await list({ ...launch, env: folder.env });
  return listed.ok && listed.value.length > 0;
}

/** What one driver offers with no other loaded, or why it offers nothing. */
async function listAlone(
  icd: Icd,
  launch: WorkerOptions,
): Promise<PlatformListing[] | Observation> {
  const { source: subject, library } = icd;
  const problem = { status: "problem", subject } as const;
  if (library.trim() === "") {
    return {
      ...problem,
      text: "it is unreadable or names no library",
      remedy: `Remove ${subject}.`,
    };
  }
  await using worker = new WorkerProcess(launch);
  const loaded = await worker.ask("load", { library });
  if (!loaded.ok && loaded.reason === "refused") {
    return { ...problem, ...unloadable(icd, loaded.message) };
  }
  const listed = loaded.ok ? await worker.ask("platforms", {}) : loaded;
  if (!listed.ok) {
    const verb = FAILURE_VERBS[listed.reason];
    return {
      ...problem,
      text: `${library} ${verb} while devices are listed: ${describeFailure(listed)}`,
      remedy: `Update it, or remove ${subject}. ${REMEDIES.brokenDriver}`,
    };
  }
  if (listed.value.length > 0) return listed.value;
  if (subject === FILENAMES && await worksFromFolder(icd, launch)) {
    const text = `this loader ignores the variable, so it does not load ${library}`;
    return { ...problem, text, remedy: `Name the library in an .icd file in ${vendorsPath()}.` };
  }
  const remedy = REMEDIES.noPlatform;
  return { status: "note", subject, text: `${library} loads but offers no platform`, remedy };
}

function hiddenByOthers({ source }: Icd, together: Reply<unknown>): Observation {
  return {
    status: "problem",
    subject: source,
    text: "it works alone, but its device is missing when the drivers are loaded together" +
      (together.ok ? "" : `: ${describeFailure(together)}`),
    remedy: REMEDIES.conflict(source),
  };
}

/** Tries the loader, each driver alone, and all of them together. */
export async function diagnose(launch: WorkerOptions): Promise<Observation[]> {
  const subject = libraryName();
  const together = await list(launch);
  if (!together.ok && together.name === "NoDeviceError") {
    const remedy = Deno.env.get("CLBENCH_LIBRARY")
      ? "Correct CLBENCH_LIBRARY, or unset it to use the system's loader."
      : REMEDIES.noLoader;
    return [{ status: "problem", subject, text: `no OpenCL loader: ${together.message}`, remedy }];
  }
  const observations: Observation[] = [{
    status: "ok",
    subject,
    text: "the OpenCL loader is present",
  }];
  const listed = together.ok ? together.value : [];
  const visible = new Set(listed.map(platformKey));
  const tried = new Set<string>();
  const untried = (platforms: PlatformListing[]): PlatformListing[] =>
    platforms.filter((each) => !tried.has(platformKey(each)) && tried.add(platformKey(each)));

  using isolations = new DisposableStack();
  const trials = await Promise.all(
    findIcds().map(async (icd) => {
      const alone = { ...launch, env: isolations.use(isolate(icd)).env };
      return { icd, alone, offer: await listAlone(icd, alone) };
    }),
  );
  // A driver that crashes the listing even alone is the cause. The others only fail because they
  // are loaded with it.
  const explained = !together.ok &&
    trials.some(({ offer }) => "status" in offer && offer.status === "problem");
  for (const { icd, alone, offer } of trials) {
    if ("status" in offer) {
      observations.push(offer);
      continue;
    }
    const own = untried(offer);
    observations.push(...await tryDevices(icd.source, own, alone));
    const hidden = own.some((each) => each.devices.length > 0 && !visible.has(platformKey(each)));
    if (hidden && !explained) observations.push(hiddenByOthers(icd, together));
  }
  // What the loader finds in other ways: on macOS, everything.
  const others = untried(listed).filter(({ devices }) => devices.length > 0 || trials.length === 0);
  observations.push(...await tryDevices(subject, others, launch));

  if (observations.some(({ usable }) => usable)) return observations;
  const text = trials.length > 0 || listed.length > 0
    ? "no driver has a working device"
    : together.ok
    ? `no driver is registered in ${vendorsPath()}, so programs get error -1001`
    : describeFailure(together);
  return [...observations, { status: "problem", subject, text, remedy: REMEDIES.noDriver }];
}
