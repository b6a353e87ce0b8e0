// The library with servers that are dead or refuse it, and with decoders that never answer.
import { expect, type Page } from "@playwright/test";
import { findModel } from "../../web/lib/api/catalogue.ts";
import { testModel } from "../support/data.ts";
import { test } from "../support/library-site.ts";
import { pattern, toSharp } from "../support/pictures.ts";
import { beforeWorker, SHORT_SILENCES } from "../support/sabotage.ts";

const { skip } = testModel("waifu2x");
const art = { model: "upconv7-art" } as const;

test("a dead model server is waited for once, and serves at once when it is back, and a passing error is tried again", async ({
  site,
}) => {
  test.skip(!!skip, `${skip}`);
  site.sabotage = beforeWorker(SHORT_SILENCES);
  await site.start({ threads: 1 });
  site.overrides.set(".bin", () => undefined);
  for (const seconds of [30, 2]) {
    expect(await site.upscale(art)).toEqual({
      code: "download-failed",
      message: expect.stringMatching(`^The file scale2.0x_model.bin .*no answer for ${seconds} seconds`),
    });
  }
  site.overrides.clear();
  expect(await site.upscale(art)).toMatchObject({ width: 80 });

  site.overrides.set("webp-encoder.wasm", (_, response) => {
    site.overrides.clear();
    response.writeHead(503).end();
  });
  expect(await site.upscale({ model: "nearest", format: "webp" })).toMatchObject({ width: 80 });
});

test("a sign-in page or a refusal is no missing model, unless the site's list lacks the model", async ({
  site,
}) => {
  const paths = findModel(art.model)!.networks[0]!.files.map(({ path }) => path);
  await site.start({ threads: 1 });
  for (const [status, listed, code, cause] of [
    [403, undefined, "download-failed", "refused access"],
    [403, paths, "download-failed", "refused access"],
    [200, paths, "download-failed", "web page"],
    [404, paths, "model-missing", "answered 404"],
    [200, ["another.bin"], "model-missing", "web page"],
  ] as const) {
    site.overrides.set("index.json", (_, response) =>
      response.writeHead(listed ? 200 : status).end(JSON.stringify({ version: 1, files: listed })),
    );
    for (const path of paths)
      site.overrides.set(path, (_, response) =>
        response.writeHead(status, { "Content-Type": "text/html" }).end("<p>"),
      );
    expect(await site.upscale(art)).toEqual({ code, message: expect.stringMatching(`^The file .*${cause}`) });
  }
});

/** Gives the picture's width, or the failure's name and message. */
async function read(
  page: Page,
  method: "inspect" | "readFrame",
  format: "gif" | "png",
  cancelAfter?: number,
) {
  const file = await toSharp(pattern(8, 8)).toFormat(format).toBuffer();
  return page.evaluate(
    ([method, bytes, cancelAfter]) => {
      const picture = new File([new Uint8Array(bytes)], "a");
      const options = { signal: cancelAfter ? AbortSignal.timeout(cancelAfter) : undefined };
      const reading =
        method === "inspect" ? upscaler.inspect(picture, options) : upscaler.readFrame(picture, 0, options);
      return reading.then(
        ({ width }) => width,
        (error) => `${error.name}: ${error.message}`,
      );
    },
    [method, [...file], cancelAfter] as const,
  );
}

test("a decoder whose script stalls can be cancelled, ends by itself, and is fetched again", async ({
  site,
  page,
}) => {
  site.sabotage = beforeWorker(SHORT_SILENCES);
  await site.start({ threads: 1 });
  site.overrides.set("gif-decoder.js", (_, response) =>
    response.setHeader("Content-Type", "text/javascript").write("//"),
  );
  for (const method of ["inspect", "readFrame"] as const)
    expect(await read(page, method, "gif", 200)).toMatch(/^TimeoutError/);
  expect(await read(page, "inspect", "gif")).toMatch(/a: The file gif-decoder.js .*no answer/);
  site.overrides.clear();
  expect(await read(page, "inspect", "gif")).toBe(8);
});

test("a decoder that loops for ever is stopped, by itself or by a cancel, and other files are read", async ({
  site,
  page,
}) => {
  await page.addInitScript(SHORT_SILENCES);
  site.sabotage = { file: /^gif-decoder\.js$/, rewrite: () => "export default () => { for (;;); };" };
  await site.start({ threads: 1 });
  expect(await read(page, "inspect", "gif")).toMatch(/a: The picture is damaged: its decoder was stopped/);
  expect(await read(page, "readFrame", "gif", 2000)).toMatch(/^TimeoutError/);
  expect(await read(page, "inspect", "png")).toBe(8);
});
