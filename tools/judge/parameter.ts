/** A kernel's parameter, as clang or a driver describes it. */
import type { ImageType } from "../../ffi/mod.ts";
import type { Layout } from "./layout.ts";

/** What a parameter takes. */
export type ParameterType =
  /** `layout` is that of the value or of what is pointed to. It is missing for `void`, and for a struct or a typedef if there is no clang. */
  | { kind: "value" | "local"; layout?: Layout }
  | { kind: "buffer"; layout?: Layout; isConst: boolean }
  | {
    kind: "image";
    type: ImageType;
    isConst?: boolean;
    /** The kind of value that the kernel reads from it or writes to it, if that can be told. */
    channels?: "float" | "int" | "uint";
  }
  | { kind: "sampler" }
  /** A pipe or a device's queue. */
  | { kind: "unsupported" };

/** One parameter of a kernel. */
export type Parameter = ParameterType & {
  name: string;
  /** Such as `global float *in`. */
  declaration: string;
};
