/** What an EPUB's CSS says about the sizes of its pictures. */

import type { Size } from "kakudai";
import type { Tag } from "./markup.ts";

const COMMENT = /\/\*[\s\S]*?(?:\*\/|$)/g;
const DECLARATIONS = /(?<=\{)[^{}]*(?=\})/g;
const URL_VALUE = /url\(\s*(?:"|'|&quot;)?([^()]*?)(?:"|'|&quot;)?\s*\)/gi;
const SETS_SIZE = /(?:^|[\s;])(?:min-|max-)?(?:width|height|inline-size|block-size)\s*:/i;
/** By its own property, or after the slash of the shorthand. */
const SETS_BACKGROUND_SIZE = /background-size\s*:(?!\s*auto\s*(?:[;!]|$))|background\s*:[^;]*\/(?!\s*auto)/i;

export interface Rule {
  /** Empty for an element's `style`. */
  selectors: string;
  declarations: string;
}

export function rulesOf(css: string): Rule[] {
  return css
    .replace(COMMENT, "")
    .split("}")
    .map((part) => part.split("{"))
    .flatMap((parts) =>
      parts.length > 1 ? [{ selectors: parts.at(-2)!, declarations: parts.at(-1)! }] : [],
    );
}

export const editRules = (css: string, edit: (declarations: string) => string) =>
  css.replace(DECLARATIONS, edit);

export const urlsOf = (declarations: string) =>
  [...declarations.replace(COMMENT, "").matchAll(URL_VALUE)].map(([, url]) => url!);

const withoutUrls = (declarations: string) => declarations.replace(COMMENT, "").replace(URL_VALUE, "url()");

export const setsBackgroundSize = (declarations: string) =>
  SETS_BACKGROUND_SIZE.test(withoutUrls(declarations));

/** Whether its only picture is a background, and not a list's marker, a border or generated content. */
export const hasOneBackground = (declarations: string) =>
  urlsOf(declarations).length === 1 && /background(-image)?\s*:[^;]*url\(\)/i.test(withoutUrls(declarations));

export const withDeclarations = (declarations: string | undefined, added: string) =>
  declarations?.trim() ? `${declarations.trimEnd().replace(/;$/, "")}; ${added}` : added;

export const withBackgroundSize = (declarations: string, { width, height }: Size) =>
  withDeclarations(declarations, `background-size: ${width}px ${height}px`);

/** Gives a test of whether any of these rules may set an element's size. It goes by the last name in each selector. */
export function sizeSetters(rules: Rule[]): (tag: Tag) => boolean {
  const subjects = new Set(
    rules
      .filter(({ declarations }) => SETS_SIZE.test(declarations))
      .flatMap(({ selectors }) => selectors.split(","))
      .map((selector) => /(?:^|[\s>+~;])[\w-]*?([.#][\w-]+|[\w-]+)$/.exec(selector.trim())?.[1] ?? "*"),
  );
  return (tag) => {
    const classes = (tag.get("class") ?? "").split(/\s+/).map((name) => `.${name}`);
    const names = ["*", tag.name, `#${tag.get("id")}`, ...classes];
    return SETS_SIZE.test(tag.get("style") ?? "") || names.some((name) => subjects.has(name));
  };
}
