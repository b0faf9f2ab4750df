/** The suite's kernels. They are one program, so that it is built once. */
import type { Kernel } from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { LISTS } from "../../kit/checks/linked_lists.ts";

const SOURCE = `${LISTS}

  // Reads the head at every turn, or the next node if it follows the link. With no turns, it gives the head's address.
  kernel void spin(global const node *head, global ulong *out, uint turns, uint follows) {
    global const volatile node *at = follows ? head->next : head;
    ulong state = (ulong)head;
    for (uint n = 0; n < turns; n++) state = (state ^ state >> 29) * 6364136223846793005ul + at->value;
    *out = state;
  }`;

/** A kernel that no other subcase has used, since a kernel keeps what it was told that it reaches. */
export function freshKernel(t: Fixture, name: "reverse" | "spin"): Kernel {
  const kernel = t.kernel(SOURCE, name).clone();
  t.defer(() => kernel.release());
  return kernel;
}
