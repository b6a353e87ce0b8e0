import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runCommand } from "../../support/command.ts";
import { testModel } from "../../support/data.ts";
import { filesUnder, folderWith } from "../../support/folders.ts";
import { encodePng, pattern } from "../../support/pictures.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { startServer } from "../../support/server.ts";
import { ART, LAYOUT } from "./stored.ts";

const { skip } = testModel("waifu2x");
const placeholders = () =>
  folderWith(
    Object.fromEntries(
      Object.values(LAYOUT)
        .flat()
        .map((path) => [path, path]),
    ),
  );
const weights = (prefix = "") =>
  Object.fromEntries(Object.keys(ART).map((path) => [prefix + path, readFileSync(testModel(path).path)]));

test("ae2e80f: every model is found where a models folder had it", async () => {
  const { stdout } = await runCommand("models list --json", { env: { KAKUDAI_MODELS: placeholders() } });
  const installed = JSON.parse(`${stdout}`).models.filter(({ networks }) =>
    networks.some((network) => network.installed),
  );
  assert.deepEqual(
    installed.map(({ name }) => name),
    Object.keys(LAYOUT),
  );
});

test("ae2e80f: weights in the user's cache folder run, and are left as they are", { skip }, async () => {
  const cwd = folderWith({ ...weights("kakudai/models/"), "in.png": await encodePng(pattern(8, 6)) });
  const env = { KAKUDAI_MODELS: "", XDG_CACHE_HOME: cwd, KAKUDAI_MIRROR: "file:///nowhere/" };
  const { records } = await runCommand("-i in.png -o out.png -m upconv7-art --json", { cwd, env });
  assert.deepEqual([records()[0].model, records()[0].width], ["upconv7-art", 16]);
  for (const [path, content] of Object.entries(weights("kakudai/models/")))
    assert.deepEqual(readFileSync(join(cwd, path)), content);
});

test("ae2e80f: models are added, fetched from a mirror, and copied into a site", { skip }, async (t) => {
  const [added, fetched, site] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const status = async (args: string[], env: object) =>
    (await runCommand(["models", ...args], { env })).status;
  assert.equal(await status(["add", folderWith(weights())], { KAKUDAI_MODELS: added }), 0);
  const mirror = await startServer([], { KAKUDAI_MODELS: added });
  t.after(mirror.stop);
  const env = { KAKUDAI_MODELS: fetched, KAKUDAI_MIRROR: `${mirror.url}models/` };
  const network = ["upconv7-art", "-s", "2", "-n", "-1"];
  assert.equal(await status(["get", ...network], env), 0);
  assert.deepEqual(filesUnder(fetched), Object.keys(ART));
  assert.equal(await status(["copy", ...network, "--to", site], env), 0);
  const { version, files } = JSON.parse(readFileSync(join(site, "models/index.json"), "utf8"));
  assert.deepEqual([version, files.sort()], [1, Object.keys(ART)]);
});

test("ae2e80f: serve.py has its routes, headers and flags", async (t) => {
  const serve = async (...flags: string[]) => {
    const server = await startServer(flags, { KAKUDAI_MODELS: placeholders() });
    t.after(server.stop);
    return (path: string) => fetch(server.url + path);
  };
  const isolationOf = ({ headers }: Response) =>
    ["opener", "embedder"].map((kind) => headers.get(`cross-origin-${kind}-policy`));
  const get = await serve("--host", "127.0.0.1");
  const routes = {
    "": "text/html",
    "index.html": "text/html",
    "service-worker.js": "text/javascript",
    "lib/kakudai.js": "text/javascript",
    "lib/LICENSES.txt": "text/plain",
    "models/index.json": "application/json",
    "models/swin_unet/art/scale2x.onnx": "application/octet-stream",
  };
  for (const [path, type] of Object.entries(routes)) {
    const response = await get(path);
    await response.arrayBuffer();
    const found = [
      response.status,
      response.headers.get("content-type")?.split(";")[0],
      ...isolationOf(response),
    ];
    assert.deepEqual(found, [200, type, "same-origin", "require-corp"], path);
  }
  const { version, files } = await (await get("models/index.json")).json();
  assert.deepEqual(
    [
      version,
      Object.values(LAYOUT)
        .flat()
        .filter((path) => !files.includes(path)),
    ],
    [1, []],
  );
  assert.equal((await get("absent")).status, 404);

  assert.deepEqual(isolationOf(await (await serve("--coep", "credentialless"))("")), [
    "same-origin",
    "credentialless",
  ]);
  assert.deepEqual(isolationOf(await (await serve("--no-isolation"))("")), [null, null]);
  assert.equal(await (await (await serve(folderWith({ "index.html": "mine" })))("")).text(), "mine");
});
