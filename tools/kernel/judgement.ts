/** Whose bug it is, from the runs of a kernel on Oclgrind and on the devices. Nothing here has side effects. */
import { formatFew } from "../../base/format.ts";
import { describeKernelFault, type KernelFault } from "../../runner/drivers/oclgrind.ts";
import { findDifferences, placeOf, type ValueDifference } from "./differences.ts";
import {
  type Build,
  BUILDS,
  type KernelRequest,
  type Observation,
  withoutComments,
} from "./request.ts";

/** The runs of the kernel on one device. */
export interface DeviceEvidence {
  label: string;
  platform: string;
  builds: Partial<Record<Build, Observation>>;
  /** The first problem, if a build did not run to its end. */
  problem?: { message: string; buildLog?: string; isCrash: boolean };
}

/** What Oclgrind has found. */
export interface OclgrindEvidence {
  faults: KernelFault[];
  /** Oclgrind's results, if it has run every work-group. */
  reference?: Observation;
  /** Why there is no reference. */
  limitation?: string;
  hasBuilt: boolean;
  /** The ids of Oclgrind's known bugs in features that the kernel uses. */
  bugs: string[];
}

/** Who is at fault, and why. `driver` has no message, since `kernel/compare` writes that. */
export type Judgement = { blame: "nobody" | "driver" | "kernel" | "undecided"; message: string };

const MOST_FAULTS = 6;

/** Source patterns that allow two correct drivers to give different results, each with its explanation. */
const LEEWAY: readonly [RegExp, string][] = [
  [
    /[^;{}):\s]\s*(?<!else\s+)\batom(ic)?_(?!init|store|work_item)\w+\s*\(|\batom(ic)?_(cmp)?(xchg|exchange|compare)/,
    "it depends on the order of atomic operations",
  ],
  [
    /\b(native|half)_[a-z]\w*\s*\(|-cl-(fast-relaxed|unsafe)-math/,
    "it allows arithmetic of less precision",
  ],
  [/sub_group/, "the size of a sub-group depends on the device"],
];

/** A race or a bad access also leaves values unset, so reports of unset values come last. */
const isOfUnsetValue = ({ what }: KernelFault): number => Number(/uninit/i.test(what));

function describeFaults(faults: readonly KernelFault[], source: string): string {
  const lines = faults.toSorted((a, b) => isOfUnsetValue(a) - isOfUnsetValue(b)).slice(
    0,
    MOST_FAULTS,
  ).flatMap((fault) => [
    describeKernelFault(fault),
    ...fault.lines.map((line) =>
      `${String(line).padStart(6)} | ${source.split("\n")[line - 1]?.trim() ?? ""}`
    ),
  ]);
  const more = faults.length - MOST_FAULTS;
  return [
    "the kernel is at fault. Oclgrind finds:",
    ...lines,
    ...more > 0 ? [`and ${more} more`] : [],
  ].join("\n");
}

const undecided = (symptom: string, reason: string): Judgement => ({
  blame: "undecided",
  message: `the evidence does not decide whose fault it is: ${symptom}, but ${reason}`,
});

const describeDifference = (difference: ValueDifference, other: string): string =>
  `${placeOf(difference)} is ${difference.actual}, and ${difference.expected} ${other}`;

/** Judges one device after another. */
export class KernelJudge {
  readonly #request: Pick<KernelRequest, "source" | "flags" | "tolerance">;
  readonly #oclgrind: OclgrindEvidence;
  readonly #devices: readonly DeviceEvidence[];

  constructor(
    request: Pick<KernelRequest, "source" | "flags" | "tolerance">,
    oclgrind: OclgrindEvidence,
    devices: readonly DeviceEvidence[],
  ) {
    this.#request = request;
    this.#oclgrind = oclgrind;
    this.#devices = devices;
  }

  judge(device: DeviceEvidence): Judgement {
    const { faults, reference } = this.#oclgrind;
    if (faults.length > 0) {
      return { blame: "kernel", message: describeFaults(faults, this.#request.source) };
    }
    if (device.problem) return this.#judgeProblem(device.problem);
    return reference
      ? this.#judgeByReference(device, reference)
      : this.#judgeWithoutReference(device);
  }

  #differences(expected: Observation, actual: Uint8Array): Generator<ValueDifference> {
    return findDifferences(expected.buffers, expected.contents, actual, this.#request.tolerance);
  }

  #firstDifference(
    expected: Observation,
    { contents }: Observation,
  ): ValueDifference | undefined {
    return this.#differences(expected, contents).next().value;
  }

  #judgeProblem({ message, buildLog, isCrash }: NonNullable<DeviceEvidence["problem"]>): Judgement {
    const { reference, limitation, hasBuilt } = this.#oclgrind;
    if (buildLog !== undefined) {
      return hasBuilt || this.#devices.some(({ builds }) => builds.optimised)
        ? undecided(
          "it does not build here",
          `it does elsewhere, so it may need what this device lacks:\n${buildLog}`,
        )
        : { blame: "kernel", message: `the kernel does not build:\n${buildLog}` };
    }
    if (!isCrash) return undecided(message, "the launch may be more than this device can take");
    return reference ? { blame: "driver", message: "" } : undecided(message, limitation!);
  }

  /** Why a difference from the reference need not be the driver's fault, if there is a reason. */
  #findDoubt(
    device: DeviceEvidence,
    own: Observation,
    reference: Observation,
  ): string | undefined {
    const { source, flags } = this.#request;
    const [, leeway] =
      LEEWAY.find(([pattern]) => pattern.test(`${withoutComments(source)}\n${flags}`)) ?? [];
    if (leeway) return leeway;
    const sensitive = new Set(own.nudged && this.#differences(own, own.nudged).map(placeOf));
    if (
      !own.isUnsteady &&
      this.#differences(reference, own.contents).every((each) => sensitive.has(placeOf(each)))
    ) {
      return "a change of an ulp in the inputs moves those values too; --tolerance allows more";
    }
    const results = this.#devices.flatMap(({ builds }) => Object.values(builds));
    if (results.some((each) => !this.#firstDifference(reference, each))) return undefined;
    const peer = this.#devices.find(({ platform, builds: { optimised } }) =>
      platform !== device.platform && optimised && !this.#firstDifference(own, optimised)
    );
    if (peer) return `${peer.label} agrees with this device, so Oclgrind may be wrong`;
    const { bugs } = this.#oclgrind;
    return bugs.length > 0
      ? `Oclgrind has known bugs in what the kernel uses: ${formatFew(bugs, 3)}`
      : undefined;
  }

  #judgeByReference(device: DeviceEvidence, reference: Observation): Judgement {
    const builds = BUILDS.map((build) => device.builds[build]!);
    if (builds.some(({ overrun }) => overrun)) return { blame: "driver", message: "" };
    const own = builds.find((each) => each.isUnsteady || this.#firstDifference(reference, each));
    if (!own) {
      return { blame: "nobody", message: "Oclgrind finds no fault in it, and computes the same" };
    }
    const doubt = this.#findDoubt(device, own, reference);
    if (!doubt) return { blame: "driver", message: "" };
    const difference = this.#firstDifference(reference, own);
    return undecided(
      difference ? describeDifference(difference, "on Oclgrind") : "its runs differ",
      doubt,
    );
  }

  #judgeWithoutReference({ builds }: DeviceEvidence): Judgement {
    const limitation = this.#oclgrind.limitation!;
    const { optimised, unoptimised } = builds as Record<Build, Observation>;
    if (optimised.overrun && unoptimised.overrun) {
      return {
        blame: "kernel",
        message: `the kernel writes outside ${optimised.overrun}, with optimisation and without`,
      };
    }
    const overrun = optimised.overrun ?? unoptimised.overrun;
    if (overrun) return undecided(`one build writes outside ${overrun}`, limitation);
    if (optimised.isUnsteady || unoptimised.isUnsteady) {
      return undecided("its runs differ, as they do with a race", limitation);
    }
    const others: [string, Observation | undefined][] = [
      ["with -cl-opt-disable", unoptimised],
      ...this.#devices.map((
        { label, builds },
      ): [string, Observation | undefined] => [`on ${label}`, builds.optimised]),
    ];
    for (const [where, other] of others) {
      const difference = other && this.#firstDifference(other, optimised);
      if (difference) return undecided(describeDifference(difference, where), limitation);
    }
    return { blame: "nobody", message: `all its runs agree, but ${limitation}` };
  }
}
