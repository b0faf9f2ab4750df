/** Atomic operations under contention. No work-item ever waits for another. */
import type { Device } from "../../../ffi/mod.ts";
import { check, Failure, type Fixture, type Subcase, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { roomFor, valuesIn } from "../../kit/checks/buffers.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { needsC11, needsExtension, needsFeature } from "../../kit/device/requirements.ts";
import { randomBits, times } from "../../kit/numbers/inputs.ts";
import { encodeAll, type IntegerType, TYPES } from "../../kit/numbers/types.ts";
import { openclApi, openclC } from "../../kit/specification.ts";
import {
  checkSharedAtomics,
  contentionSubcases,
  FLAGS,
  floatTable,
  LOADS_AND_STORES,
  needsSharedAtomics,
  THROUGH_GENERIC_POINTERS,
} from "./contention.ts";
import { c11Forms, exchangeIncrement, type Form, legacyForms, operationsOn } from "./forms.ts";
import { whyImpossible } from "./history.ts";

/** Operations by each work-item. */
const ROUNDS = 2;

type Family = "legacy" | "c11";

function printAtomicsKernel(family: Family, type: IntegerType, forms: readonly Form[]): string {
  const { name, bits } = type;
  const cell = family === "c11" ? `atomic_${name}` : name;
  const extensions = bits === 64
    ? ["int64_base", "int64_extended"]
    : ["global", "local"].flatMap((space) => [`${space}_int32_base`, `${space}_int32_extended`]);
  const [store, load] = family === "c11"
    ? [
      "atomic_init(&own, cells[group])",
      "atomic_load_explicit(&own, memory_order_relaxed, memory_scope_work_group)",
    ]
    : ["own = cells[group]", "own"];
  const arms = forms.map(({ code, space }, arm) => {
    const pointer = space === "local" ? "&own" : `(global ${cell} *)cells + group % count`;
    return `if (arm == ${arm}) { volatile ${space} ${cell} *p = ${pointer}; ${code} }`;
  });
  return `${
    extensions.map((each) => `#pragma OPENCL EXTENSION cl_khr_${each}_atomics : enable`).join("\n")
  }
  #define NEXT(x) as_${name}((u${name.replace(/^u/, "")})x + ${exchangeIncrement(type)}u)
  kernel void contend(global ${name} *cells, global const ${name} *operands, global ${name} *olds,
                      uint count, uint is_local, uint arm) {
    local ${cell} own;
    uint group = get_group_id(0);
    bool keeps = is_local && get_local_id(0) == 0;
    if (keeps) ${store};
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll 1
    for (uint round = 0; round < ${ROUNDS}; round++) {
      uint slot = get_global_id(0) * ${ROUNDS} + round;
      ${name} x = operands[slot], old = 0;
      ${arms.join("\n      ")}
      olds[slot] = old;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (keeps) cells[group] = ${load};
  }`;
}

function checkForm(
  t: Fixture,
  family: Family,
  type: IntegerType,
  forms: readonly Form[],
  form: Form,
): void {
  const { random, device } = t;
  const kernel = t.kernel(
    printAtomicsKernel(family, type, forms),
    "contend",
    family === "c11" ? `-w ${languageFlag(device)}` : "-w",
  );
  const local = groupSize(t, kernel, device.type === "gpu" ? 128 : 32);
  const groups = device.type === "simulator" ? 2 : 8;
  const cells = form.spansGroups ? 1 : groups;
  const each = groups * local * ROUNDS / cells;
  const { apply, operand = randomBits, initial = () => randomBits(random) } =
    operationsOn(type)[form.operation];
  const initials = times(cells, () => type.wrap(initial(type)));
  const operands = times(cells * each, (n) => type.wrap(operand(random, type, n % each / each)));
  const [cellBuffer, operandBuffer] = [initials, operands].map((values) =>
    t.context.createBuffer(encodeAll(type, values))
  );
  const out = roomFor(t, type, operands.length);
  const args = [
    cellBuffer,
    operandBuffer,
    out,
    cells,
    Number(form.space === "local"),
    forms.indexOf(form),
  ];
  t.queue.run(kernel, args, { global: groups * local, local });

  const changes = valuesIn(t, type, out).map((from, n) => ({
    from,
    to: type.wrap(apply(from, operands[n])),
  }));
  valuesIn(t, type, cellBuffer).forEach((final, cell) => {
    const reason = whyImpossible(
      initials[cell],
      changes.slice(cell * each, (cell + 1) * each),
      final,
    );
    if (!reason) return;
    const message = `${each} operations on one cell have no possible order: ${reason}`;
    throw new Failure(message, [], { kind: "wrong-value" });
  });
}

function atomicSubcases(t: Fixture, family: Family, type: IntegerType): Subcase[] {
  const forms = family === "c11" ? c11Forms(t.device, t.wide) : legacyForms(t.device, type);
  return forms.map((form) => ({
    key: form.key,
    run: (t) => checkForm(t, family, type, forms, form),
  }));
}

function lacking(device: Device, family: Family, { bits }: IntegerType): string | false {
  if (family === "c11" && needsC11(device)) return needsC11(device);
  const extensions = bits === 32 ? [] : family === "c11" ? ["base", "extended"] : ["base"];
  const reasons = extensions.map((kind) => needsExtension(device, `cl_khr_int64_${kind}_atomics`));
  return reasons.find(Boolean) ?? false;
}

export const atomics: Suite = builtInSuite("atomics", [
  ...(["legacy", "c11"] as const).flatMap((family) =>
    [TYPES.int, TYPES.uint, TYPES.long, TYPES.ulong].map((type) =>
      check(`${family}/${type.name}`, {
        description:
          `Under contention, the ${family} atomics on ${type.name} return values that form a possible history.`,
        specification: openclC(
          family === "legacy" ? "atomic-legacy" : "operations-on-atomic-types",
        ),
        requires: (device) => lacking(device, family, type),
        subcases: (t) => atomicSubcases(t, family, type),
      })
    )
  ),
  check("loadStore", {
    description: "An atomic load gives a value that was stored, whole.",
    specification: openclC("atomic_load"),
    requires: needsC11,
    subcases: () => contentionSubcases(LOADS_AND_STORES),
  }),
  check("flag", {
    description: "Of the work-items that set a flag at once, exactly one finds it clear.",
    specification: openclC("atomic_flag_test_and_set"),
    requires: needsC11,
    subcases: () => contentionSubcases(FLAGS),
  }),
  check("float", {
    description: "Atomic exchanges, sums and extremes of floats lose no operation.",
    specification: openclC("atomic-integer-and-floating-point-types"),
    requires: needsC11,
    subcases: (t) => contentionSubcases(floatTable(t)),
  }),
  check("generic", {
    description: "Atomics reach global and local memory through generic pointers.",
    specification: openclC("operations-on-atomic-types"),
    requires: (device) => needsFeature(device, "generic_address_space"),
    subcases: () => contentionSubcases(THROUGH_GENERIC_POINTERS, true),
  }),
  check("shared", {
    description: "The host and a kernel can add to one counter in shared memory at the same time.",
    specification: openclApi("shared-virtual-memory"),
    requires: needsSharedAtomics,
    run: checkSharedAtomics,
  }),
]);
