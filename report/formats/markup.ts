import { oneLine, plain } from "../../base/format.ts";

/** XML or HTML that is safe to write out. Only {@linkcode element} and {@linkcode trusted} make it. */
export interface Markup {
  readonly source: string;
}

/** What an element can hold. Strings are text, and are escaped. */
export type Content = Markup | string | undefined | false | readonly Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

const escape = (text: string): string => text.replace(/[&<>"]/g, (found) => ENTITIES[found]);

function render(content: Content): string {
  if (!content) return "";
  if (typeof content === "string") return escape(plain(content));
  return "source" in content ? content.source : content.map(render).join("");
}

/** Markup that is written in this project's source. */
export function trusted(source: string): Markup {
  return { source };
}

/** An element. Attributes that are undefined are left out. */
export function element(
  name: string,
  attributes: Record<string, string | number | undefined>,
  ...children: Content[]
): Markup {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${escape(oneLine(String(value)))}"`);
  return trusted(`<${name}${pairs.join("")}>${render(children)}</${name}>`);
}
