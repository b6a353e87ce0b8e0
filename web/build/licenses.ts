// The licences of everything that is compiled or bundled into dist/.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { emscriptenEnvironment } from "../../wasm/toolchain/emscripten.mjs";
import { CODEC_SOURCES, CORE_SOURCES } from "../../wasm/toolchain/pins.mjs";
import { codecSourcesFolder, sourcesFolder } from "../../wasm/toolchain/sources.mjs";
import { root, run } from "../../wasm/toolchain/system.mjs";
import { embeddedModels } from "../lib/api/catalogue.ts";
import { type Dist, filesIn } from "./dist.ts";

function section(name: string, files: string[]): string {
  if (files.length === 0) throw new Error(`${name} has no licence file. Put its text in web/build/notices/.`);
  return [`== ${name}`, ...files.map((file) => readFileSync(file, "utf8").trim())].join("\n\n");
}

const licenseFiles = (folder: string) =>
  filesIn(folder)
    .filter(
      (file) =>
        /(^|\/)(licen[cs]e|notice|copying|patents|readme\.ijg)[^/]*$/i.test(file) &&
        !file.includes("node_modules/"),
    )
    .map((file) => join(folder, file));

const sectionsOf = (names: string[], folder: string) =>
  names.map((name) => section(name, licenseFiles(join(folder, name))));

async function coreSections(): Promise<string[]> {
  const env = await emscriptenEnvironment();
  const emscripten = run("em-config", ["EMSCRIPTEN_ROOT"], { env, stdio: "pipe" }).trim();
  return [
    ...sectionsOf(
      Object.keys(CORE_SOURCES).filter((name) => name !== "doctest"),
      await sourcesFolder(),
    ),
    ...sectionsOf(Object.keys(CODEC_SOURCES), await codecSourcesFolder()),
    section("emscripten", [join(emscripten, "LICENSE")]),
    section("musl", [join(emscripten, "system/lib/libc/musl/COPYRIGHT")]),
    section("libc++", [join(emscripten, "system/lib/libcxx/LICENSE.TXT")]),
  ];
}

function packageSection(folder: string): string {
  const { name, version } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
  // For packages that leave out their own licence, or that of the code inside their WebAssembly.
  const notice = join(import.meta.dirname, "notices", `${name.replace("@", "").replace("/", "-")}.txt`);
  return section(`${name} ${version}`, [...licenseFiles(join(root, folder)), ...[notice].filter(existsSync)]);
}

export async function buildLicenses(dist: Dist): Promise<void> {
  const packages = [...dist.sources].flatMap(
    (source) => source.match(/node_modules\/(?:.*\/node_modules\/)?(?:@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const sections = [
    section("kakudai", [join(root, "LICENSE")]),
    ...embeddedModels.map(({ name, credit }) => `== ${name}\n\n${credit}`),
    ...(await coreSections()),
    ...[...new Set(packages)].sort().map(packageSection),
  ];
  dist.write("lib/LICENSES.txt", `${sections.join("\n\n\n")}\n`);
}
