import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { downloadZip } from "client-zip";
import { createFolderStore } from "../../web/lib/node/folder-store.ts";
import { writeAtomically } from "../../web/lib/node/write-atomically.ts";
import { filesUnder, folderWith } from "../support/folders.ts";
import { listen, unusedAddress } from "../support/loopback.ts";
import { scratchFolder } from "../support/scratch.ts";
import { receive } from "../support/worker-parts.ts";

const content = new Uint8Array(randomBytes(200_000));
const sha256 = createHash("sha256").update(content).digest("hex");
const PATH = "waifu2x/models-cunet/scale2.0x_model.bin";
const CACHED = `kakudai/models/${PATH}`;
const quietly = { signal: new AbortController().signal, onBytes: () => undefined };
const whole: RequestListener = (_, response) => response.end(content);

/** An empty cache, and a maker that answers the first request with `first` and later ones properly. */
async function setUp(t: TestContext, first = whole) {
  const maker = await listen((...exchange) => (maker.requests.length === 1 ? first : whole)(...exchange));
  t.after(maker.stop);
  const cache = scratchFolder();
  Object.assign(process.env, { KAKUDAI_MODELS: "", KAKUDAI_MIRROR: "", XDG_CACHE_HOME: cache });
  const file = { path: PATH, url: `${maker.url}weights`, sha256, bytes: content.length };
  return { maker, cache, file, read: () => createFolderStore(receive).read(file, quietly) };
}

test("downloads once, through a redirect and with progress, into the cache", async (t) => {
  const { maker, cache, file, read } = await setUp(t, (_, response) =>
    response.writeHead(302, { Location: "/moved" }).end(),
  );
  const counts: number[] = [];
  assert.deepEqual(
    await createFolderStore(receive).read(file, { ...quietly, onBytes: (n) => counts.push(n) }),
    content,
  );
  assert.equal(counts.at(-1), content.length);
  assert.deepEqual(await read(), content);
  assert.deepEqual(maker.requests, ["/weights", "/moved"]);
  assert.deepEqual(filesUnder(cache), [CACHED]);
  assert.deepEqual(await createFolderStore(receive).kept(), new Set([PATH]));
});

test("files of one archive take one download, and one that it lacks is named", async (t) => {
  const entries = ["one.bin", "two.bin"].map((name) => ({ name: `models/${name}`, input: content }));
  const archive = Buffer.from(await downloadZip(entries).arrayBuffer());
  const { maker, file } = await setUp(t, (_, response) => response.end(archive));
  const read = (name: string) =>
    createFolderStore(receive).read({ ...file, path: `realesrgan/${name}`, isArchived: true }, quietly);
  assert.deepEqual([await read("one.bin"), await read("two.bin")], [content, content]);
  await assert.rejects(read("three.bin"), {
    code: "download-failed",
    message: /does not hold the expected three.bin/,
  });
  assert.equal(maker.requests.length, 1);
});

const faults: Record<string, [RequestListener, RegExp]> = {
  "is corrupt": [(_, response) => response.end(content.toReversed()), /SHA-256/],
  "is too long": [
    (_, response) => response.write(Buffer.concat([content, content])),
    /more than 200000 bytes/,
  ],
  "is refused": [(_, response) => response.writeHead(404).end(), /answered 404/],
  "is a login page": [
    (_, response) => response.setHeader("Content-Type", "text/html").end("<p>"),
    /web page/,
  ],
  "is never answered": [() => undefined, /no answer for 8 seconds/],
};
for (const [name, [respond, message]] of Object.entries(faults)) {
  test(`a download that ${name} leaves nothing, and the next one works`, async (t) => {
    const { cache, read } = await setUp(t, respond);
    await assert.rejects(read(), { code: "download-failed", message });
    assert.deepEqual(filesUnder(cache), []);
    assert.deepEqual(await read(), content);
  });
}

test("with no network, says where to put the file", async (t) => {
  const { cache, read } = await setUp(t);
  process.env.KAKUDAI_MIRROR = await unusedAddress();
  await assert.rejects(read(), { message: RegExp(`ECONNREFUSED.*put that file at ${join(cache, CACHED)}`) });
});

test("a cancelled download rejects with the signal's reason", async (t) => {
  const { cache, file } = await setUp(t, (_, response) => response.write(content.slice(0, 999)));
  const cancel = new AbortController();
  const transfer = { signal: cancel.signal, onBytes: () => cancel.abort(new Error("enough")) };
  await assert.rejects(createFolderStore(receive).read(file, transfer), { message: "enough" });
  assert.deepEqual(filesUnder(cache), []);
});

test("a damaged cache heals, also under several readers at once", async (t) => {
  const { cache, read } = await setUp(t);
  await writeAtomically(join(cache, CACHED), content.slice(0, 999));
  assert.deepEqual(await Promise.all([read(), read(), read()]), [content, content, content]);
  assert.deepEqual(filesUnder(cache), [CACHED]);
  assert.ok(readFileSync(join(cache, CACHED)).equals(content));
});

test("a cache that cannot be written does not fail the job", async (t) => {
  const { cache, read } = await setUp(t);
  writeFileSync(join(cache, "kakudai"), "in the way");
  assert.deepEqual(await read(), content);
});

test("a job downloads neither into KAKUDAI_MODELS nor without a digest", async (t) => {
  const { maker, file, read } = await setUp(t);
  const missing = {
    code: "model-missing",
    message: /scale2.0x_model.bin is missing.*kakudai models get cunet/,
  };
  await assert.rejects(createFolderStore(receive).read({ ...file, sha256: undefined }, quietly), missing);
  process.env.KAKUDAI_MODELS = scratchFolder();
  await assert.rejects(read(), missing);
  process.env.KAKUDAI_MODELS = folderWith({ [PATH]: "damaged" });
  await assert.rejects(read(), { code: "bad-model", message: /scale2.0x_model.bin is damaged/ });
  assert.deepEqual(maker.requests, []);
});

test("at no moment of a write does the final name hold a part", async () => {
  const path = join(folderWith({ "a.png": "old" }), "a.png");
  async function* chunks() {
    yield content;
    assert.equal(readFileSync(path, "utf8"), "old");
    throw new Error("cut short");
  }
  await assert.rejects(writeAtomically(path, chunks()), { message: "cut short" });
  assert.equal(readFileSync(path, "utf8"), "old");
  assert.deepEqual(filesUnder(path, ".."), ["a.png"]);
});
