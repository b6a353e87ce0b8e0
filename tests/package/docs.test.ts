// Runs the examples in the README and docs/: `js` blocks under Node, and the `kakudai` lines of `sh` blocks.
// Each gets a folder with the package and the files that the examples name.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { zipSync } from "fflate";
import { pathWith, run } from "../../wasm/toolchain/system.mjs";
import { filesIn } from "../../web/build/dist.ts";
import { distFolder, root, skipUnless, testModel } from "../support/data.ts";
import { pattern, toSharp } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";
import { makeClip, moving, needsFfmpeg } from "../support/videos.ts";

async function exampleFolder(): Promise<string> {
  const folder = scratchFolder();
  const at = (file: string) => {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    return join(folder, file);
  };
  for (const file of ["in.png", "in.jpg", "pictures/a.png", "pictures/more/b.jpg"]) {
    await toSharp(pattern(40, 32)).toFile(at(file));
  }
  // Half as high as the e-reader's screen in look.md.
  writeFileSync(at("book.cbz"), zipSync({ "1.png": await toSharp(pattern(40, 824)).png().toBuffer() }));
  if (!needsFfmpeg) makeClip("in.mkv", moving(1), folder);
  cpSync(join(root, "models/lite/scale2x.onnx"), at("model.onnx"));
  cpSync(join(root, "package.json"), at("node_modules/kakudai/package.json"));
  cpSync(join(distFolder, "lib"), at("node_modules/kakudai/dist/lib"), { recursive: true });
  symlinkSync("../kakudai/dist/lib/cli.js", at("node_modules/.bin/kakudai"));
  return folder;
}

const RUNNERS: Record<string, (code: string, folder: string) => unknown> = {
  js(code, cwd) {
    writeFileSync(join(cwd, "example.mjs"), code);
    run(process.execPath, ["example.mjs"], { cwd, stdio: "pipe" });
  },

  sh(code, cwd) {
    const env = { ...process.env, PATH: pathWith(join(cwd, "node_modules/.bin")) };
    run("bash", ["-e", "-o", "pipefail", "-c", code], { cwd, env, stdio: "pipe" });
  },
};

const pages = ["README.md", ...filesIn(join(root, "docs")).map((file) => `docs/${file}`)]
  .filter((file) => file.endsWith(".md"))
  .map((file) => ({ file, text: readFileSync(join(root, file), "utf8") }));

for (const { file, text } of pages) {
  for (const { 1: language = "", 2: block = "", index } of text.matchAll(/^```(js|sh)\n(.*?)^```$/gms)) {
    const code = language === "sh" ? block.match(/^.*\bkakudai (?:.*\\\n)*.*$/gm)?.join("\n") : block;
    if (!code) continue;
    const lacksModels =
      /cunet|upconv|cugan/.test(code) && skipUnless(testModel("waifu2x"), testModel("realcugan"));
    const skip = lacksModels || (code.includes("in.mkv") && needsFfmpeg);
    test(`the example at ${file}:${text.slice(0, index).split("\n").length} runs`, { skip }, async () => {
      await RUNNERS[language]!(code, await exampleFolder());
    });
  }
}

test("every relative link leads to a file", () => {
  const broken = pages.flatMap(({ file, text }) =>
    [...text.matchAll(/\]\((?![a-z]+:|#)([^)#]+)/g)]
      .filter(([, target]) => !existsSync(join(root, dirname(file), target!)))
      .map(([, target]) => `${file}: ${target}`),
  );
  assert.deepEqual(broken, []);
});
