/** The ways to order a litmus test, and which of them a device claims. */
import { CL, type Device } from "../../../ffi/mod.ts";
import { needsFeature } from "../../kit/device/requirements.ts";
import type { Shape } from "./shapes.ts";

/** `mixed` has the device's scope in the first thread, and the work-group's in the second. */
export type Scope = "work_group" | "device" | "all_svm_devices" | "mixed";

/** `plain` accesses are not atomic. With `fences`, a fence of the order stands between relaxed accesses. */
export interface Variant {
  shape: Shape;
  space: "global" | "local";
  order: "plain" | "relaxed" | "acq_rel" | "seq_cst";
  hasFences: boolean;
  scope: Scope;
}

const ORDERS = ["relaxed", "acq_rel", "seq_cst"] as const;

const CAPABILITIES = {
  relaxed: CL.DEVICE_ATOMIC_ORDER_RELAXED,
  acq_rel: CL.DEVICE_ATOMIC_ORDER_ACQ_REL,
  seq_cst: CL.DEVICE_ATOMIC_ORDER_SEQ_CST,
  work_group: CL.DEVICE_ATOMIC_SCOPE_WORK_GROUP,
  device: CL.DEVICE_ATOMIC_SCOPE_DEVICE,
  all_svm_devices: CL.DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
};

/** Whether the two threads of an instance are in different work-groups. */
export const spansGroups = ({ scope }: Variant): boolean =>
  scope === "device" || scope === "all_svm_devices";

/** A variant's part of a subcase's key. */
export const keyOf = ({ space, order, hasFences, scope }: Variant): string =>
  `${space}/${order}${hasFences ? "_fences" : ""}/${scope}`;

/** Whether a device says that it has a variant's order and scope. OpenCL 2.x has all but the widest scope. */
export function isClaimed(device: Device, { order, hasFences, scope }: Variant): boolean {
  if (scope === "mixed" && device.version < 3.1) return false;
  if (device.version < 3) return scope !== "all_svm_devices";
  const reach = scope === "mixed" ? "device" : scope;
  const has = (
    query: "atomicMemoryCapabilities" | "atomicFenceCapabilities",
    name: keyof typeof CAPABILITIES,
  ): boolean => (device.info(query) & CAPABILITIES[name]) !== 0;
  const ordering = hasFences ? "atomicFenceCapabilities" : "atomicMemoryCapabilities";
  // The compiler has a name only with its feature, whatever the queries say.
  const features = [
    order === "seq_cst" && "atomic_order_seq_cst",
    order === "acq_rel" && !hasFences && "atomic_order_acq_rel",
    reach === "device" && "atomic_scope_device",
    reach === "all_svm_devices" && "atomic_scope_all_devices",
  ];
  const isNamed = features.every((name) => !name || !needsFeature(device, name));
  return isNamed && has("atomicMemoryCapabilities", reach) && has(ordering, reach) &&
    has(ordering, order as typeof ORDERS[number]);
}

/** Every variant whose order forbids a shape's weak outcomes. Coherence needs no more than relaxed atomics. */
export function listVariants(shape: Shape): Variant[] {
  const orders = shape.needs === "relaxed"
    ? ["relaxed" as const]
    : ORDERS.slice(ORDERS.indexOf(shape.needs));
  const places = [["local", "work_group"], ["global", "work_group"], ["global", "device"], [
    "global",
    "all_svm_devices",
  ], ["global", "mixed"]] as const;
  return places.flatMap(([space, scope]) =>
    orders.flatMap((order) =>
      (order === "relaxed" ? [false] : [false, true]).map((hasFences) => ({
        shape,
        space,
        order,
        hasFences,
        scope,
      }))
    )
  );
}

/** The same test with its ordering removed. */
export const withoutOrdering = (variant: Variant): Variant => ({
  ...variant,
  order: variant.order === "relaxed" ? "plain" : "relaxed",
  hasFences: false,
});
