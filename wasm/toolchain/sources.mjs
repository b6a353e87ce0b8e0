// Fetches the pinned libraries.
import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { download } from "./download.mjs";
import { CODEC_SOURCES, CORE_SOURCES } from "./pins.mjs";
import { cached, digestOf, run } from "./system.mjs";

/** @typedef {import("./pins.mjs").Source} Source */

/**
 * @param {string} url
 * @param {Source} source
 * @param {string} destination
 */
async function unpack(url, { keep, sha256 }, destination) {
  const scratch = mkdtempSync(join(tmpdir(), "kakudai-"));
  try {
    await download(url, join(scratch, "archive"));
    run("tar", ["-xf", "archive", "--strip-components=1"], { cwd: scratch });
    const files = readdirSync(scratch, { recursive: true, encoding: "utf8" }).filter((file) =>
      keep.test(file),
    );
    const hash = createHash("sha256");
    for (const file of files.sort()) hash.update(`${file}\0`).update(readFileSync(join(scratch, file)));
    const digest = hash.digest("hex");
    if (digest !== sha256) throw new Error(`its SHA-256 is ${digest}, not ${sha256}`);
    for (const file of files) cpSync(join(scratch, file), join(destination, file));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/**
 * @param {Source} source
 * @param {string} destination
 */
async function downloadFromAny(source, destination) {
  const failures = [];
  for (const url of source.urls) {
    try {
      return await unpack(url, source, destination);
    } catch (error) {
      failures.push(`${url}: ${error}`);
    }
  }
  throw new Error(`A library could not be downloaded.\n${failures.join("\n")}`);
}

/**
 * Fills in templates as CMake's configure_file does.
 * @param {Source} source
 * @param {string} folder
 */
function writeHeaders({ headers = [], settings = {} }, folder) {
  for (const template of headers) {
    const text = readFileSync(join(folder, template), "utf8")
      .replace(/^#cmakedefine (\w+)(.*)/gm, (_, name, rest) =>
        name in settings ? `#define ${name}${rest}` : "",
      )
      .replace(/^#cmakedefine01 (\w+)/gm, (_, name) => `#define ${name} ${settings[name] ? 1 : 0}`)
      .replace(/@(\w+)@/g, (_, name) => `${settings[name] ?? ""}`);
    writeFileSync(join(folder, template.replace(/(\.cmake)?\.in$/, "")), text);
  }
}

/**
 * Returns a folder with one subfolder for each library.
 * @param {Record<string, Source>} sources
 */
function folderOf(sources) {
  return cached(`sources-${digestOf(JSON.stringify(sources))}`, async (folder) => {
    for (const [name, source] of Object.entries(sources)) {
      await downloadFromAny(source, join(folder, name));
      writeHeaders(source, join(folder, name));
    }
  });
}

export const sourcesFolder = () => folderOf(CORE_SOURCES);
export const codecSourcesFolder = () => folderOf(CODEC_SOURCES);
