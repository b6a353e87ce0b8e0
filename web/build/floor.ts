// The oldest browsers that Kakudai works in. esbuild lowers syntax and CSS for them, and this finds what it cannot.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { CompatData, Identifier } from "@mdn/browser-compat-data";
import { distFolder } from "./dist.ts";

const FLOOR = { chrome: 111, firefox: 121, safari: 16.4 };
export const FLOOR_TARGETS = Object.entries(FLOOR).map(([browser, version]) => browser + version);

const CHECKED = [
  "main.js",
  "main.css",
  "bench/main.js",
  "bench/main.css",
  "service-worker.js",
  "lib/kakudai.js",
  "lib/worker.js",
];
/** Used only where they exist, or only to look better there. */
const OPTIONAL = /^(showDirectoryPicker|ClipboardItem|GPU\w*|content-visibility|text-wrap|user-select)$/;
/** The worker supplies the first. Preact, fflate and the hashes look for the others before they use them. */
const GUARDED = /^(Symbol\.dispose|moveBefore|Error\.captureStackTrace|Uint8Array\.fromHex|toHex)$/;

function isTooNew({ __compat }: Identifier): boolean {
  return Object.entries(FLOOR).some(([browser, floor]) => {
    const statements = [__compat?.support[browser as keyof typeof FLOOR] ?? []].flat();
    const supports = ({ version_added: since, flags }: (typeof statements)[number]) =>
      !flags && Number.parseFloat(String(since).replace("≤", "")) <= floor;
    return __compat !== undefined && !statements.some(supports);
  });
}

const membersOf = (owner: Identifier) =>
  Object.entries(owner).filter(([name]) => name !== "__compat") as [string, Identifier][];

/** The names in a script or style sheet that the floor lacks: classes, static members, methods of built-ins, properties. */
export function findTooNew(text: string, isCss: boolean): string[] {
  const { api, javascript, css }: CompatData = createRequire(import.meta.url)("@mdn/browser-compat-data");
  const found = (pattern: RegExp) =>
    [...new Set(Array.from(text.matchAll(pattern), ([, name]) => name!))].filter(
      (name) => !OPTIONAL.test(name) && !GUARDED.test(name),
    );
  if (isCss)
    return found(/[{;]([a-z-]+):/g).filter(
      (name) => css.properties![name] && isTooNew(css.properties![name]),
    );

  const owners: Record<string, Identifier | undefined> = { ...api, ...javascript.builtins } as never;
  const classes = found(/\bnew ([A-Z]\w+)/g).filter((name) => owners[name] && isTooNew(owners[name]));
  const statics = found(/\b([A-Z]\w+\.\w+)/g).filter((name) => {
    const [owner, member] = name.split(".");
    const feature = owners[owner!]?.[`${member}_static`] ?? javascript.builtins![owner!]?.[member!];
    return feature && !OPTIONAL.test(owner!) && isTooNew(feature);
  });
  // A method is known only by its name, so it counts where nothing older has that name.
  const older = new Set(
    Object.values(owners).flatMap((owner) =>
      membersOf(owner!).flatMap(([name, member]) => (isTooNew(member) ? [] : name)),
    ),
  );
  const common = [
    "Array",
    "String",
    "Set",
    "Map",
    "Uint8Array",
    "ArrayBuffer",
    "Blob",
    "Response",
    "Element",
    "Document",
  ];
  const newer = new Set(
    common
      .flatMap((name) => membersOf(owners[name]!).map(([member]) => member))
      .filter((member) => !older.has(member)),
  );
  return [...classes, ...statics, ...found(/\.(\w+)\(/g).filter((name) => newer.has(name))];
}

export function enforceFloor(): void {
  const faults = CHECKED.flatMap((file) =>
    findTooNew(readFileSync(join(distFolder, file), "utf8"), file.endsWith(".css")).map(
      (name) => `${file} uses ${name}`,
    ),
  );
  if (faults.length > 0)
    throw new Error(`These are newer than ${FLOOR_TARGETS.join(", ")}:\n${faults.join("\n")}`);
}
