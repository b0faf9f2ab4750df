import { describeValue, hostBytes, whole } from "./bounds.ts";
import { numeric, type ScalarName, store } from "./scalars.ts";

/** A member's type: a scalar or vector by name, another struct, or `[type, length]` for an array. */
export type Member =
  | `${ScalarName}${"" | 2 | 3 | 4 | 8 | 16}`
  | { readonly members: Members }
  | readonly [Member, number];

/** A struct's members, in the order of their declaration. */
export interface Members {
  /** A member's type, by its name. */
  readonly [name: string]: Member;
}

/** The JavaScript value of a member. 64-bit integers are `bigint`; vectors are arrays. */
export type MemberValue<M> = M extends "long" | "ulong" ? bigint
  : M extends ScalarName ? number
  : M extends `${"long" | "ulong"}${number}` ? bigint[]
  : M extends string ? number[]
  : M extends readonly [infer Element, number] ? MemberValue<Element>[]
  : M extends { readonly members: infer Inner }
    ? { -readonly [Name in keyof Inner]: MemberValue<Inner[Name]> }
  : never;

/** The layout of an OpenCL C struct. */
export interface Struct<M extends Members> {
  /** The declaration that the struct was made from. */
  readonly members: M;
  /** Its `sizeof`, trailing padding included. */
  readonly size: number;
  /** Its alignment in bytes. */
  readonly alignment: number;
  /** The offset of each member in bytes. */
  readonly offsets: { readonly [Name in keyof M]: number };
  /** The bytes of one value, for a kernel argument, or of several, for a buffer. */
  pack(...values: MemberValue<{ members: M }>[]): Uint8Array<ArrayBuffer>;
  /** Reads the value at position `index` of an array of this struct. */
  unpack(bytes: ArrayBufferView, index?: number): MemberValue<{ members: M }>;
}

interface Layout {
  size: number;
  alignment: number;
  read(view: DataView, at: number): unknown;
  write(view: DataView, at: number, value: unknown, path: string): void;
}

const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

function misfit(path: string, wanted: string, value: unknown): TypeError {
  return new TypeError(`${path} must be ${wanted}, not ${describeValue(value)}`);
}

function numericLayout(name: string): Layout {
  const type = numeric(name);
  if (!type) throw new TypeError(`${name} is not an OpenCL C scalar or vector type`);
  const { scalar, lanes, size } = type;
  return {
    size,
    alignment: size,
    read: (view, at) =>
      lanes === 1
        ? scalar.get(view, at)
        : Array.from({ length: lanes }, (_, lane) => scalar.get(view, at + lane * scalar.size)),
    write(view, at, value, path): void {
      if (!store(type, view, at, value)) throw misfit(path, name, value);
    },
  };
}

function arrayLayout(element: Layout, length: number): Layout {
  return {
    size: element.size * whole("an array's length", length, 1),
    alignment: element.alignment,
    read: (view, at) =>
      Array.from({ length }, (_, index) => element.read(view, at + index * element.size)),
    write(view, at, value, path): void {
      if (!Array.isArray(value) || value.length !== length) {
        throw misfit(path, `an array of ${length}`, value);
      }
      value.forEach((item, i) => element.write(view, at + i * element.size, item, `${path}[${i}]`));
    },
  };
}

function structLayout(members: Members): Layout & { offsets: Record<string, number> } {
  const fields = Object.entries(members).map(([name, member]) => ({
    name,
    ...memberLayout(member),
  }));
  const offsets: Record<string, number> = {};
  let end = 0;
  for (const field of fields) {
    offsets[field.name] = roundUp(end, field.alignment);
    end = offsets[field.name] + field.size;
  }
  const alignment = Math.max(1, ...fields.map((field) => field.alignment));
  return {
    size: roundUp(end, alignment),
    alignment,
    offsets,
    read: (view, at) =>
      Object.fromEntries(fields.map(({ name, read }) => [name, read(view, at + offsets[name])])),
    write(view, at, value, path): void {
      if (typeof value !== "object" || value === null) throw misfit(path, "an object", value);
      for (const { name, write } of fields) {
        write(view, at + offsets[name], Reflect.get(value, name), `${path}.${name}`);
      }
    },
  };
}

function memberLayout(member: Member): Layout {
  if (typeof member === "string") return numericLayout(member);
  if ("members" in member) return structLayout(member.members);
  return arrayLayout(memberLayout(member[0]), member[1]);
}

/**
 * Lays out a struct as OpenCL C does. Needs no driver.
 *
 * @example
 * ```ts
 * import { struct } from "@acme/clbench";
 * import assert from "node:assert/strict";
 *
 * const Particle = struct({ mass: "float", position: "float3", links: ["ushort", 2] });
 * assert.deepEqual(Particle.offsets, { mass: 0, position: 16, links: 32 });
 * const bytes = Particle.pack({ mass: 2, position: [1, 2, 3], links: [7, 8] });
 * assert.equal(Particle.unpack(bytes).mass, 2);
 * ```
 */
export function struct<const M extends Members>(members: M): Struct<M> {
  const { size, alignment, offsets, read, write } = structLayout(members);
  return {
    members,
    size,
    alignment,
    offsets: offsets as Struct<M>["offsets"],
    pack(...values): Uint8Array<ArrayBuffer> {
      const view = new DataView(new ArrayBuffer(size * values.length));
      values.forEach((value, index) => write(view, index * size, value, "value"));
      return new Uint8Array(view.buffer);
    },
    unpack(data, index = 0): MemberValue<{ members: M }> {
      const { buffer, byteOffset } = hostBytes(data, (whole("index", index) + 1) * size);
      return read(new DataView(buffer, byteOffset), index * size) as MemberValue<{ members: M }>;
    },
  };
}
