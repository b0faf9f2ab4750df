/** Links to the sections of the OpenCL specifications. */

const UNIFIED = "https://registry.khronos.org/OpenCL/specs/3.0-unified/html";

/** A section of the OpenCL C specification, by its anchor, such as `relative-error-as-ulps`. */
export const openclC = (anchor: string): string => `${UNIFIED}/OpenCL_C.html#${anchor}`;

/** A section of the OpenCL API specification. A function's or a constant's anchor is its name. */
export const openclApi = (anchor: string): string => `${UNIFIED}/OpenCL_API.html#${anchor}`;

/** A section of the specification of OpenCL's SPIR-V environment. */
export const spirvEnvironment = (anchor: string): string => `${UNIFIED}/OpenCL_Env.html#${anchor}`;

/** A section of `cl_intel_unified_shared_memory`. */
export const intelUsm = (anchor: string): string =>
  `https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html#${anchor}`;

/** A link into the extension `cl_intel_subgroups`. */
export const intelSubGroups = (anchor: string): string =>
  `https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_subgroups.html#${anchor}`;
