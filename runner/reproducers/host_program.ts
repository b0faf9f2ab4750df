/** A host program as C. */
import type { CSource } from "../../base/verdicts.ts";
import {
  type Callback,
  callsIn,
  type CallStatement,
  type CParameter,
  hasLateProperties,
  type HostProgram,
  isExtension,
  type Operand,
  PAGE,
  prototypeOf,
  type Statement,
  type Variable,
} from "../../ffi/mod.ts";
import { cEnumerated, cLiteral, cScalar } from "./c_syntax.ts";

const indented = (lines: readonly string[]): string[] => lines.map((line) => line && `  ${line}`);
const declaration = (type: string, name: string): string =>
  `${type.replace("*", " *")} ${name}`.replace("* ", "*");

const IMAGE_FIELDS = ["type", "width", "height", "depth", "array_size", "row_pitch", "slice_pitch"];

function cList(type: string, { list, bits }: Extract<Operand, { list: unknown }>): string {
  const element = type.replace(/^const |\*$/g, "");
  const items = list.map((item) =>
    typeof item === "number" && /format|desc|properties/.test(element)
      ? cEnumerated(item)
      : cOperand(item)
  );
  if (element === "cl_image_format") return `&(cl_image_format){${items.join(", ")}}`;
  if (element === "cl_image_desc") {
    const fields = [...IMAGE_FIELDS.map((name) => `image_${name}`), "num_mip_levels", "buffer"];
    const given = items.flatMap((item, n) => item === "0" ? [] : `.${fields[n]} = ${item}`);
    return `&(cl_image_desc){${given.join(", ")}}`;
  }
  const own = element === "void" ? bits ? "cl_uint" : "size_t" : type.replace(/\*$/, "");
  return `(${own.replace(/^const (?!void)/, "")}[]){${items.join(", ")}}`;
}

/** An operand, where a value of `type` is due. */
function cOperand(operand: Operand, type: string = ""): string {
  if (typeof operand === "string") return cLiteral(operand);
  if (typeof operand === "number") {
    const isPointer = /\*$|^callback$|^cl_(mem|command_queue|device_id)$/.test(type);
    return isPointer && operand === 0 ? "NULL" : cScalar(type, operand);
  }
  if ("functionOf" in operand) return operand.functionOf.name;
  if ("userDataOf" in operand) return `(void *)&${operand.userDataOf.calls.name}`;
  if ("addressOf" in operand) return `&${operand.addressOf.name}`;
  if ("list" in operand) return cList(type, operand);
  if ("offset" in operand) return operand.name;
  const { base, plus, pitches = [] } = operand;
  const terms = [plus, ...pitches.map(([count, { name }]) => count && `${count} * ${name}`)];
  const start = base.type === "void*" ? `(char *)${base.name}` : base.name;
  return terms.some(Boolean) ? [start, ...terms.filter(Boolean)].join(" + ") : base.name;
}

function cCall(statement: CallStatement): string[] {
  const { name, args, result, repeatsWhile, retries, isInLockstep } = statement;
  const { result: type, parameters } = prototypeOf(name);
  const written = parameters.map(({ type }, n) =>
    n < args.length ? cOperand(args[n], type) : "&status"
  );
  const call = `${isInLockstep ? "meet(), " : ""}${result ? `${result.name} = ` : ""}${
    isExtension(name) ? "call_" : ""
  }${name}(${written.join(", ")})`;
  if (type === "void") return [`${call};`];
  const status = !result
    ? call
    : `${call}, ${args.length < parameters.length ? "status" : `!${result.name}`}`;
  if (retries !== undefined) {
    return [
      `for (int n = 0; (status = (${status})) == ${retries} && n < 1000; n++) usleep(1000);`,
      "MUST(status);",
    ];
  }
  return [
    repeatsWhile ? `do MUST(${status}); while (${repeatsWhile.name} > 0);` : `MUST(${status});`,
  ];
}

function cStatement(statement: Statement): string[] {
  switch (statement.do) {
    case "call":
      return cCall(statement);
    case "copy":
      return [`memcpy(${cOperand(statement.to)}, ${cOperand(statement.from)}, ${statement.size});`];
    case "clear":
      return [`memset(${cOperand(statement.to)}, 0, ${statement.size});`];
    case "set":
      return [`${statement.variable.name} = ${cOperand(statement.value)};`];
    case "add":
      return [`${statement.variable.name} += ${cOperand(statement.value)};`];
    case "sleep":
      return [`usleep(${1000 * statement.milliseconds});`];
    case "await": {
      const { callback: { name, turn }, milliseconds, isEssential } = statement;
      return [
        `for (int n = 0; n < ${milliseconds} && !${turn.name}; n++) usleep(1000);`,
        ...isEssential
          ? [`if (!${turn.name}) puts("${name} is never called"), exit(verdict(0));`]
          : [],
      ];
    }
    case "start":
      return [`pthread_create(&thread, NULL, ${statement.name}, NULL);`];
    case "join":
      return ["pthread_join(thread, NULL);"];
    case "repeat":
      return [
        `for (int turn = 0; turn < ${statement.turns}; turn++) {`,
        ...indented(statement.statements.flatMap(cStatement)),
        "}",
      ];
    case "comment":
      return ["", `// ${statement.text}`];
  }
}

const cFunction = (head: string, body: readonly string[]): string[] => [
  "",
  `static ${head} {`,
  ...indented(
    body.some((line) => /\bMUST\(|&status/.test(line)) ? ["cl_int status;", ...body] : body,
  ),
  "}",
];

function cCallback({ name, kind, statements, calls, object, status, turn }: Callback): string[] {
  const given = kind === "event" ? "cl_event given, cl_int given_status" : "cl_mem given";
  return cFunction(`void CL_CALLBACK ${name}(${given}, void *user_data)`, [
    `if (user_data != (void *)&${calls.name} || ${calls.name}++) return;`,
    `${object.name} = given${kind === "event" ? `, ${status.name} = given_status` : ""};`,
    ...statements.flatMap(cStatement),
    `${turn.name} = ++turns;`,
  ]);
}

/** A type that every version of the headers has, and that is passed in the same way. */
function portable(type: string): string {
  if (!/_(khr|intel)\b/.test(type)) return type;
  return /\*$|command_buffer/.test(type) ? "void*" : "cl_uint";
}

/** A function that looks an extension's function up and calls it, whatever the headers say of that. */
function cExtension(name: string): string[] {
  const { result, parameters } = prototypeOf(name);
  const calling = (kept: readonly CParameter[]): string =>
    `return ((${portable(result)} (*)(${kept.map(({ type }) => portable(type)).join(", ")}))` +
    `find_function("${name}"))(${kept.map(({ name }) => name).join(", ")});`;
  const list = parameters.map(({ type, name }) => declaration(portable(type), name)).join(", ");
  const early = parameters.filter(({ name }) => name !== "properties");
  return cFunction(declaration(portable(result), `call_${name}(${list})`), [
    ...hasLateProperties(name) ? [`if (records_without_properties()) ${calling(early)}`] : [],
    calling(parameters),
  ]);
}

function cVariable({ name, type, length, isPageAligned }: Variable, isAtomic: boolean): string {
  const qualifier = isPageAligned
    ? `_Alignas(${PAGE}) `
    : length
    ? "_Alignas(8) "
    : isAtomic
    ? "_Atomic "
    : "";
  return `static ${qualifier}${declaration(type, name)}${length ? `[${length}]` : ""};`;
}

/** What a reproducer has around a host program. Its statements may use the program's variables. */
export interface Surroundings {
  before: readonly string[];
  after: readonly string[];
  /** The condition that it is about, if it is about a wrong value. */
  holds?: string;
  /** The error that it is about, if it is about a refusal. */
  wrongStatus?: number;
}

/** A failure may depend on timing, so a program is repeated for one to two seconds, or until it shows. */
function untilWrong(lines: readonly string[], holds: string | undefined): string[] {
  return [
    "// It is repeated for a moment, since a failure may depend on timing.",
    "for (time_t end = time(NULL) + 1; time(NULL) <= end;) {",
    ...indented([...lines, ...holds ? [`if (!(${holds})) break;`] : []]),
    "}",
  ];
}

/** A program as C. Its variable `device` is the reproducer's own. */
export function hostProgramInC(
  { variables, statements, callbacks }: HostProgram,
  { before, after, holds, wrongStatus = 0 }: Surroundings,
): CSource {
  const threads = statements.filter((each) => each.do === "start");
  const calls = callsIn([...statements, ...callbacks.flatMap(({ statements }) => statements)]);
  const functions = [
    ...[...new Set(calls.map(({ name }) => name))].filter(isExtension).flatMap(cExtension),
    ...callbacks.flatMap(cCallback),
    ...threads.flatMap(({ name, statements }) =>
      cFunction(`void *${name}(void *unused)`, [...statements.flatMap(cStatement), "return NULL;"])
    ),
  ];
  const main = statements.flatMap(cStatement);
  const words = new Set([...functions, ...before, ...main, ...after].join(" ").match(/\w+/g));
  const used = variables.filter(({ name }) => words.has(name) && name !== "device");
  const atomic = new Set(callbacks.flatMap(({ calls, turn }) => [calls, turn]));
  const initialisation = used.flatMap((variable) => {
    const { name, seed, length } = variable;
    if (seed !== undefined) return `paint(${name}, sizeof ${name}, ${seed});`;
    return length
      ? `memset(${name}, 0, sizeof ${name});`
      : atomic.has(variable)
      ? `${name} = 0;`
      : [];
  });
  const run = [...initialisation, ...main];
  return {
    definitions: [
      `#define WRONG_STATUS ${wrongStatus}`,
      ...used.map((each) => cVariable(each, atomic.has(each))),
      ...callbacks.length > 0 ? ["static _Atomic cl_ulong turns;"] : [],
      ...threads.length > 0 ? ["static pthread_t thread;"] : [],
      ...functions,
    ],
    body: [...before, ...untilWrong(run, holds), "", ...after],
  };
}
