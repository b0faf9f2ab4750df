import { CL } from "../bindings/constants.ts";
import { created } from "../bindings/errors.ts";
import { type Answer, ask, type QueryName } from "../bindings/info.ts";
import { opencl } from "../bindings/library.ts";
import { requireVersionedSymbol } from "../commands/command.ts";
import { oneOf } from "../values/bounds.ts";
import { type Properties, propertyList } from "../values/properties.ts";
import type { Context } from "./context.ts";
import { ContextResource } from "./context_resource.ts";

/** How a sampler reads an image. */
export interface SamplerOptions {
  /** Coordinates run from 0 to 1 rather than in pixels. Default: false. */
  normalized?: boolean;
  /** What lies outside the image. Default: `"clamp_to_edge"`. */
  addressing?: "none" | "clamp" | "clamp_to_edge" | "repeat" | "mirrored_repeat";
  /** Default: `"nearest"`. */
  filter?: "nearest" | "linear";
  /** Make it with `clCreateSamplerWithProperties`, from these and the other options. Needs OpenCL 2.0. */
  properties?: Properties;
}

const ADDRESSING = {
  none: CL.ADDRESS_NONE,
  clamp: CL.ADDRESS_CLAMP,
  clamp_to_edge: CL.ADDRESS_CLAMP_TO_EDGE,
  repeat: CL.ADDRESS_REPEAT,
  mirrored_repeat: CL.ADDRESS_MIRRORED_REPEAT,
};
const FILTERS = { nearest: CL.FILTER_NEAREST, linear: CL.FILTER_LINEAR };

/** The value of a kernel's `sampler_t` parameter. */
export class Sampler extends ContextResource {
  /** Answers a `clGetSamplerInfo` query, such as `"filterMode"`. */
  info<Name extends QueryName<"sampler">>(name: Name): Answer<"sampler", Name> {
    return ask("sampler", this.handle, name);
  }
}

/** Validates the options and calls `clCreateSampler`. */
export function createSampler(context: Context, options: SamplerOptions): Sampler {
  const normalized = options.normalized ? CL.TRUE : CL.FALSE;
  const addressing = oneOf("addressing", ADDRESSING, options.addressing ?? "clamp_to_edge");
  const filter = oneOf("filter", FILTERS, options.filter ?? "nearest");
  if (options.properties) {
    const call = "clCreateSamplerWithProperties";
    const create = requireVersionedSymbol(context.device, 2, call);
    const list = propertyList([
      [CL.SAMPLER_NORMALIZED_COORDS, normalized],
      [CL.SAMPLER_ADDRESSING_MODE, addressing],
      [CL.SAMPLER_FILTER_MODE, filter],
      ...options.properties,
    ]);
    const handle = created(call, (status) => create(context.handle, list, status));
    return new Sampler(handle, "clReleaseSampler", context);
  }
  const handle = created(
    "clCreateSampler",
    (status) => opencl().clCreateSampler(context.handle, normalized, addressing, filter, status),
  );
  return new Sampler(handle, "clReleaseSampler", context);
}
