/** Compiling all the forms of a function as one program, and one by one where that fails. */
import type { Kernel } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { Batches } from "../../kit/device/batches.ts";
import { groupSizeWithLocalMemory } from "../../kit/device/launch_sizes.ts";
import { LOCAL_BYTES_PER_ITEM, QUIET } from "./kernels.ts";
import type { Format } from "./reference.ts";
import type { Form } from "./variants.ts";

/** One form of a function, for float or for double. */
export interface Arm {
  id: string;
  format: Format;
  form: Form;
}

/** A compiled arm. */
export interface Conversion {
  kernel: Kernel;
  /** The size of the kernel's work-groups. */
  local: number;
  /** The size of one output: a half, or a float that was loaded. */
  outputBytes: 2 | 4;
  /** The kernel has a last parameter in constant memory, since one of its arms loads from there. */
  takesConstant: boolean;
}

/** The arms of one case, and how their source is written. */
export interface FormsToCompile extends Pick<Conversion, "outputBytes"> {
  forms: Form[];
  formats: Format[];
  print(forms: Form[], formats: Format[]): string;
}

/** The arm of a form and a format. */
export function armFor(format: Format, form: Form): Arm {
  return { id: `${format.name}/${form.arm}`, format, form };
}

/** The kernels of one case. */
export function batchForms(
  t: Fixture,
  { forms, formats, outputBytes, print }: FormsToCompile,
): Batches<Arm, Conversion> {
  function compile(arms: readonly Arm[]): Conversion[] {
    const distinct = <T>(pick: (arm: Arm) => T): T[] => [...new Set(arms.map(pick))];
    const source = print(distinct(({ form }) => form), distinct(({ format }) => format));
    return arms.map(({ format }) => {
      const kernel = t.kernel(
        source,
        outputBytes === 4 ? "to_float" : `from_${format.name}`,
        QUIET,
      );
      const local = groupSizeWithLocalMemory(t, kernel, LOCAL_BYTES_PER_ITEM);
      return {
        kernel,
        local,
        outputBytes,
        takesConstant: arms.some(({ form }) => form.space === "constant"),
      };
    });
  }
  const own = formats.flatMap((format) => forms.map((form) => armFor(format, form)));
  return new Batches(t, { own, compile });
}
