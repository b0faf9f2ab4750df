/** The errors of every parameter that takes an object. They follow from the call's prototype. */
import { type CParameter, prototypeOf, type unchecked } from "../../../../ffi/mod.ts";
import type { Changes, Errors, Objects } from "./objects.ts";

/** For each type of handle, the word for it in a subcase's key, and the error for an invalid one. */
const HANDLES: Readonly<Record<string, { word: string; error: string }>> = {
  cl_device_id: { word: "device", error: "INVALID_DEVICE" },
  cl_context: { word: "context", error: "INVALID_CONTEXT" },
  cl_command_queue: { word: "queue", error: "INVALID_COMMAND_QUEUE" },
  cl_mem: { word: "object", error: "INVALID_MEM_OBJECT" },
  cl_sampler: { word: "sampler", error: "INVALID_SAMPLER" },
  cl_program: { word: "program", error: "INVALID_PROGRAM" },
  cl_kernel: { word: "kernel", error: "INVALID_KERNEL" },
  cl_event: { word: "event", error: "INVALID_EVENT" },
};

/** The lists of events have errors of their own, and no error is named for an invalid header. */
const OTHER_LISTS = /^(event_wait_list|event_list|input_headers)$/;

const DEVICE_IS_OPTIONAL = /^(clGetKernelWorkGroupInfo|clSharedMemAllocINTEL)$/;

/** These may give `CL_INVALID_VALUE` for any argument: one has no status, and the other may know no valid name. */
const MAY_GIVE_INVALID_VALUE = /^(clSVMAlloc|clCreateProgramWithBuiltInKernels)$/;

/** A parameter that takes one object, or a list of them. */
interface HandleParameter extends CParameter {
  /** Its name in a subcase's key. */
  label: string;
  /** The arguments that give it this object. */
  given(object: unchecked.Handled | null): unchecked.Arguments;
}

function handleParameters(call: unchecked.CallName): HandleParameter[] {
  const { parameters } = prototypeOf(call);
  return parameters.flatMap(({ type: declared, name }, index): HandleParameter[] => {
    const type = declared.replace(/^const (\w+)\*$/, "$1");
    if (!(type in HANDLES) || OTHER_LISTS.test(name)) return [];
    const { word } = HANDLES[type];
    if (type === declared) {
      const label = type === "cl_mem" ? name : word;
      return [{ type, name, label, given: (object) => ({ [name]: object }) }];
    }
    const length = parameters[index - 1].name;
    return [{ type, name, label: word, given: (object) => ({ [length]: 1, [name]: [object] }) }];
  });
}

/** The errors of a command's parameter that takes only a buffer, or only an image. */
function memoryErrors({ name, given }: HandleParameter): Errors {
  const isImage = name.endsWith("image");
  const make = (o: Objects, image: boolean): unchecked.Arguments =>
    given(image ? o.image() : o.buffer());
  return {
    // The other kind of object has neither the size nor the format that the rest of the call assumes.
    "INVALID_MEM_OBJECT or INVALID_VALUE or IMAGE_FORMAT_MISMATCH or IMAGE_FORMAT_NOT_SUPPORTED": {
      [`wrong_kind_of_${name}`]: (o) => make(o, !isImage),
    },
    INVALID_CONTEXT: { [`foreign_${name}`]: (o) => make(o.foreign(), isImage) },
  };
}

/** For each of a call's objects: a null one, one of another type, and the wrong kind of memory. */
export function handleErrors(call: unchecked.CallName): Errors[] {
  return handleParameters(call).flatMap((parameter) => {
    const { type, name, label, given } = parameter;
    const otherType: Changes = (o) => given(type === "cl_mem" ? o.endedEvent() : o.buffer());
    const mayBeNull = name === "device" && DEVICE_IS_OPTIONAL.test(call);
    const invalid = {
      ...!mayBeNull && { [`null_${label}`]: given(null) },
      [`other_type_of_${label}`]: otherType,
    };
    const isOneKind = call.startsWith("clEnqueue") && /(buffer|image)$/.test(name);
    const error = HANDLES[type].error +
      (MAY_GIVE_INVALID_VALUE.test(call) ? " or INVALID_VALUE" : "");
    return [{ [error]: invalid }, ...isOneKind ? [memoryErrors(parameter)] : []];
  });
}

/** The label of the null object that the ICD loader itself refuses, since it finds the driver through that one. */
export function refusedByLoader(call: unchecked.CallName): string | undefined {
  const [first] = handleParameters(call);
  return first?.name === prototypeOf(call).parameters[0].name ? `null_${first.label}` : undefined;
}
