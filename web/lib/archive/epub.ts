/**
 * Keeps an EPUB's layout. A picture with no stated size takes a CSS pixel for each of its own, so once enlarged it would
 * push the text aside or run off a fixed page. Its old size is therefore stated wherever the book shows it.
 */

import type { Size } from "kakudai";
import type { Descriptions } from "./descriptions.ts";
import type { Entry } from "./entries.ts";
import {
  editRules,
  hasOneBackground,
  type Rule,
  rulesOf,
  setsBackgroundSize,
  sizeSetters,
  urlsOf,
  withBackgroundSize,
  withDeclarations,
} from "./epub-styles.ts";
import { editTags, readText, type Tag, type TextFile, tagsOf, unescaped } from "./markup.ts";
import { readableNameOf } from "./names.ts";

const STYLE_SHEET = "text/css";
const LAYOUT_TYPES = [STYLE_SHEET, "application/xhtml+xml", "text/html", "image/svg+xml"];
const STYLE_ELEMENT = /(?<=<style\b[^<>]*(?<!\/)>)[\s\S]*?(?=<\/style>)/g;
/** Without `contain-intrinsic-size`, a reader would give a contained picture no size at all. */
const CONTAINMENT =
  '<style type="text/css">@supports (contain-intrinsic-size: 1px) { img[style*="contain-intrinsic-size"] { contain: size } }</style>';

/** A document or a style sheet. */
interface Layout extends TextFile {
  entry: Entry;
  isStyleSheet: boolean;
  /** The entry that an address in it leads to. */
  resolve(address: string | undefined): Entry | undefined;
}

/** A path in the archive, in the form in which addresses are compared. */
function pathOf(address: string, from: string): string | undefined {
  const base = `epub:/${from.split("/").map(encodeURIComponent).join("/")}`;
  try {
    const { protocol, pathname } = new URL(address, base);
    return protocol === "epub:" ? decodeURIComponent(pathname.slice(1)).normalize() : undefined;
  } catch {
    return undefined;
  }
}

/** The documents and style sheets that the book's manifests list. */
async function readLayouts(entries: Entry[]): Promise<Layout[]> {
  const byPath = new Map(entries.map((entry) => [readableNameOf(entry).normalize(), entry]));
  async function read(entry: Entry, type?: string): Promise<Layout> {
    const file = await readText(entry);
    const resolve = (address: string | undefined) =>
      address ? byPath.get(pathOf(unescaped(file.decode(address)), readableNameOf(entry)) ?? "") : undefined;
    return { ...file, entry, isStyleSheet: type === STYLE_SHEET, resolve };
  }
  const layouts = new Map<Entry, Layout>();
  for (const [path, entry] of byPath) {
    if (!/\.opf$/i.test(path)) continue;
    const { text, resolve } = await read(entry);
    for (const tag of tagsOf(text)) {
      const [item, type] = [resolve(tag.get("href")), tag.get("media-type") ?? ""];
      if (item && LAYOUT_TYPES.includes(type) && !layouts.has(item))
        layouts.set(item, await read(item, type));
    }
  }
  return [...layouts.values()];
}

function rulesIn({ text, isStyleSheet }: Layout): Rule[] {
  if (isStyleSheet) return rulesOf(text);
  const inline = tagsOf(text).flatMap((tag) => tag.get("style") ?? []);
  return [
    ...(text.match(STYLE_ELEMENT) ?? []).flatMap(rulesOf),
    ...inline.map((declarations) => ({ selectors: "", declarations })),
  ];
}

/** The addresses of the pictures whose sizes cannot be stated. */
function unsizable(layout: Layout, hasSharedBackgroundSize: boolean): string[] {
  const isSizable = ({ declarations }: Rule) =>
    hasOneBackground(declarations) && (setsBackgroundSize(declarations) || !hasSharedBackgroundSize);
  const ofTag = (tag: Tag) => {
    const candidates = tag.get("srcset")?.split(/[\s,]+/);
    if (candidates) return [...candidates, tag.get("src") ?? ""];
    return ["object", "embed", "input"].includes(tag.name) ? [tag.get("data") ?? tag.get("src") ?? ""] : [];
  };
  return [
    ...rulesIn(layout).flatMap((rule) => (isSizable(rule) ? [] : urlsOf(rule.declarations))),
    ...tagsOf(layout.text).flatMap(ofTag),
  ];
}

function withOldSizes(
  { text, isStyleSheet }: Layout,
  oldSizeOf: (address: string | undefined) => Size | undefined,
  isSizedByCss: (tag: Tag) => boolean,
): string {
  const sizeBackground = (declarations: string) => {
    const size = oldSizeOf(urlsOf(declarations)[0]);
    return size && !setsBackgroundSize(declarations) ? withBackgroundSize(declarations, size) : declarations;
  };
  if (isStyleSheet) return editRules(text, sizeBackground);

  const isFixedPage = tagsOf(text).some((tag) => tag.name === "meta" && tag.get("name") === "viewport");
  let needsContainment = false;
  function sizePicture(tag: Tag, { width, height }: Size): void {
    const isStyled = tag.name === "img" && isSizedByCss(tag);
    if (!isStyled && (tag.get("width") ?? tag.get("height")) !== undefined) return;
    if (!isStyled && (isFixedPage || tag.name === "image")) {
      tag.set("width", width);
      tag.set("height", height);
      return;
    }
    // Attributes would distort a picture of which the book or the reader sets one side. This replaces only its natural size.
    const natural = `contain-intrinsic-size: ${width}px ${height}px; aspect-ratio: auto ${width} / ${height}`;
    tag.set("style", withDeclarations(tag.get("style"), natural));
    needsContainment = true;
  }
  const edited = editTags(
    text.replace(STYLE_ELEMENT, (css) => editRules(css, sizeBackground)),
    (tag) => {
      const style = tag.get("style");
      if (style && sizeBackground(style) !== style) tag.set("style", sizeBackground(style));
      const size = oldSizeOf(tag.get("src") ?? tag.get("xlink:href") ?? tag.get("href"));
      if (size && (tag.name === "img" || tag.name === "image")) sizePicture(tag, size);
    },
  );
  return needsContainment ? edited.replace(/(?=<\/head>|<body\b)/, CONTAINMENT) : edited;
}

export async function readEpub(entries: Entry[]): Promise<Descriptions> {
  const layouts = await readLayouts(entries);
  const rules = layouts.flatMap(rulesIn);
  const isSizedByCss = sizeSetters(rules.filter(({ selectors }) => selectors));
  // A rule that sizes other rules' backgrounds may apply to any of them, and a size that is added could overrule it.
  const hasSharedBackgroundSize = rules.some(
    ({ declarations }) => setsBackgroundSize(declarations) && urlsOf(declarations).length === 0,
  );
  const fixed = layouts.flatMap((layout) =>
    unsizable(layout, hasSharedBackgroundSize).flatMap((address) => layout.resolve(address) ?? []),
  );
  const updates: Descriptions["updates"] = new Map();
  for (const layout of layouts) {
    updates.set(layout.entry, async (made) => {
      const oldSizeOf = (address: string | undefined) => {
        const entry = layout.resolve(address);
        const page = entry && made.get(entry);
        return page && page.width !== page.original.width ? page.original : undefined;
      };
      const text = withOldSizes(layout, oldSizeOf, isSizedByCss);
      return text === layout.text ? undefined : layout.encode(text);
    });
  }
  return { updates, fixed: new Set(fixed) };
}
