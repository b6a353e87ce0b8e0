// `kakudai/video` on a bare page, as ffprobe and ffmpeg see the results.
import { createWriteStream, readdirSync, readFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { expect } from "@playwright/test";
import { testData } from "../support/data.ts";
import { test as base } from "../support/library-site.ts";
import { scratchFolder } from "../support/scratch.ts";
import * as videos from "../support/videos.ts";
import {
  assertSameVideo,
  assertTimes,
  frameTimes,
  makeClip,
  moving,
  packetsOf,
  probe,
  tone,
} from "../support/videos.ts";

base.skip(!!videos.needsFfmpeg, `${videos.needsFfmpeg}`);

/** Gives the job's result with the file's `path`, or its error. `stopAt` cancels it at that share of its frames. */
type Upscale = (source: string, options?: object, stopAt?: number) => Promise<Record<string, never>>;

const test = base.extend<{ upscale: Upscale }>({
  upscale: async ({ site, page }, use) => {
    await site.start({ threads: 2 });
    await use(async (source, options = {}, stopAt = 2) => {
      const path = join(scratchFolder(), `result${extname(source)}`);
      site.overrides.set("source", (_, response) => response.end(readFileSync(source)));
      site.overrides.set("result", (request, response) =>
        request.pipe(createWriteStream(path)).on("close", () => response.end()),
      );
      const outcome = await page.evaluate(
        async ([name, options, stopAt]) => {
          const { upscaleVideo } = await import(new URL("lib/video.js", location.href).href);
          const file = new File([await (await fetch("source")).blob()], name);
          const pieces: BlobPart[] = [];
          let ending = "open";
          const destination = new WritableStream({
            write: (bytes) => void pieces.push(bytes),
            close() {
              ending = "closed";
            },
            abort() {
              ending = "aborted";
            },
          });
          const stop = new AbortController();
          const fractions: number[] = [];
          const onProgress = ({ stage, fraction }) => {
            if (stage === "infer") fractions.push(fraction);
            if (stage === "infer" && fraction >= stopAt) stop.abort();
          };
          globalThis.keptParts ??= new Map();
          const all = {
            ...options,
            ...("parts" in options && { parts: globalThis.keptParts }),
            signal: stop.signal,
            onProgress,
          };
          try {
            const result = await upscaleVideo(upscaler, file, destination, all);
            await fetch("result", { method: "POST", body: new Blob(pieces) });
            return { ...result, ending, computed: fractions.length };
          } catch ({ name, code, reason, message }) {
            return { error: name, code, reason, message, ending, pieces: pieces.length };
          }
        },
        [basename(source), options, stopAt] as const,
      );
      expect(outcome.ending, outcome.message).toBe(outcome.error ? "aborted" : "closed");
      return { ...outcome, path };
    });
  },
});

for (const [name, { make, hasPatches, scale = 2 }] of Object.entries(videos.CASES)) {
  test(`only the size changes: ${name}`, async ({ upscale, browserName }) => {
    const source = make();
    const options = { scale, ...(scale > 2 && { model: "nearest" }) };
    if (name === "full range" && browserName === "firefox") {
      expect(await upscale(source)).toMatchObject({
        reason: "would-drop",
        message: expect.stringMatching(/brightest tones/),
      });
      const { path } = await upscale(source, { dropUnsupported: true });
      // The last patch is a middle grey, which is not clipped.
      expect(
        Math.abs(videos.shown(path, 4, 4).at(-1)! - videos.shown(source, 4, 4).at(-1)!),
      ).toBeLessThanOrEqual(2);
      return;
    }
    const { path, message, model, codec } = await upscale(source, options);
    expect([message, model, codec]).toEqual([
      undefined,
      options.model ?? "tiny",
      probe(source).video.codec_name,
    ]);
    assertSameVideo(source, path, { hasPatches, scale });
  });
}

// Small results keep these quick.
const samples = testData("video");
for (const name of samples.skip ? [] : readdirSync(samples.path)) {
  test(`only the picture changes, or it is refused by name: ${name}`, async ({ upscale, browserName }) => {
    const source = join(samples.path, name);
    // Firefox's AV1 encoder would take a minute.
    const codec = browserName === "firefox" ? "h264" : "auto";
    const result = await upscale(source, {
      model: "nearest",
      codec,
      width: videos.smallWidthFor(source),
      dropUnsupported: true,
    });
    if (name.endsWith(".ts")) return expect(result.message).toMatch(/cannot read MPEG-TS.*command/);
    // It is 4:4:4.
    if (name.includes("chapters") && browserName === "firefox")
      return expect(result.message).toMatch(/cannot decode H\.264 video \(avc1\.f4/);
    expect(result.message).toBeUndefined();
    assertSameVideo(source, result.path, { scale: 0 });
    const kinds = /srt|ssa/.test(name) ? ["subtitles"] : /chapters/.test(name) ? ["chapters"] : [];
    expect(result.dropped).toEqual(kinds.map((kind) => ({ kind })));
  });
}

test("what cannot be carried is named before any work, and left out only when allowed", async ({
  upscale,
}) => {
  const source = videos.filmClip();
  expect(await upscale(source)).toMatchObject({
    reason: "would-drop",
    message: expect.stringMatching(/^film\.mkv: .*subtitles, chapters, fonts/),
    pieces: 0,
  });
  const { path } = await upscale(source, { dropUnsupported: true });
  assertSameVideo(source, path);
  expect([probe(path).format.tags["MOVIE/TITLE"], readFileSync(path).includes("+35.6")]).toEqual([
    "A film",
    false,
  ]);
  const mp4 = makeClip("a.mp4", `-i ${source} -map 0:v -map 0:s -c:v copy -c:s mov_text`);
  expect((await upscale(mp4)).message).toMatch(/lose subtitles, chapters\./);
  expect((await upscale(source, { container: "webm" })).message).toMatch(/a sound track \(ac3\)/);
});

test("HDR stays HDR where the browser encodes 10 bits, and is otherwise tone-mapped", async ({
  upscale,
  browserName,
}) => {
  const source = videos.hdrClip();
  const { path, notices } = await upscale(source);
  const { pix_fmt, color_transfer } = probe(path).video;
  if (browserName === "chromium") {
    expect([pix_fmt, color_transfer, notices]).toEqual(["yuv420p10le", "smpte2084", []]);
    return assertSameVideo(source, path, { hasPatches: true });
  }
  expect([pix_fmt, color_transfer, notices]).toMatchObject(["yuv420p", "bt709", [{ code: "tone-mapped" }]]);
  // The white patch is about 130 nits, which shown without a tone map would be a middle grey.
  const white = (file: string) => videos.shown(file, 4, 4)[10]!;
  expect([white(source) < 150, white(path) > 190]).toEqual([true, true]);
});

test("another container and codec can be chosen, and a missing one is named", async ({ upscale }) => {
  const source = makeClip("a.mp4", `${moving(0.4)} ${tone(0.4)} -c:a libopus`);
  for (const [container, codec] of [
    ["webm", "vp9"],
    ["mkv", "av1"],
    ["mp4", "av1"],
    ["mp4", "vp9"],
  ]) {
    const { path } = await upscale(source, { container, codec });
    expect([probe(path).video.codec_name, probe(path).format.format_name]).toEqual([
      codec,
      expect.stringContaining(container === "mp4" ? "mp4" : "webm"),
    ]);
    assertTimes(frameTimes(path), frameTimes(source), "frames");
    videos.assertDecodes(path);
  }
  expect(await upscale(source, { codec: "hevc" })).toMatchObject({
    reason: "codec-missing",
    message: expect.stringContaining("HEVC"),
  });
});

test("what would give a false picture is refused by name", async ({ upscale }) => {
  expect((await upscale(videos.interlacedClip())).reason).toBe("interlaced");
  expect((await upscale(makeClip("a.mp4", `${moving(0.2)} -c:v mpeg4`))).message).toMatch(
    /cannot decode video in mp4v/,
  );
  expect((await upscale(makeClip("a.mp4", moving(0.1, "4200x16")))).code).toBe("too-large");
  expect((await upscale(makeClip("a.mp4", tone(0.2)))).message).toMatch(/no video track/);
  expect((await upscale(makeClip("a.mp4", moving(0.1)), { format: "png" })).code).toBe("bad-option");
});

for (const ending of [".mp4", ".mkv"]) {
  test(`a trimmed ${ending} starts with the frame that was showing, and its sound stays in step`, async ({
    upscale,
  }) => {
    const source = makeClip(`a${ending}`, `${moving(4)} ${tone(4)} -c:a ac3`);
    const { path } = await upscale(source, { start: 2.5, end: 3 });
    const within = (time: number) => time >= 2.5 && time < 3;
    assertTimes(
      frameTimes(path),
      [
        0,
        ...frameTimes(source)
          .filter(within)
          .map((time) => time - 2.5),
      ],
      "frames",
    );
    const [before, after] = [packetsOf(source, "a").filter(({ time }) => within(time)), packetsOf(path, "a")];
    expect(after.map(({ hash }) => hash)).toEqual(before.map(({ hash }) => hash));
    assertTimes(
      after.map(({ time }) => time + 2.5),
      before.map(({ time }) => time),
      "sound packets",
    );
  });

  test(`a cut ${ending} is refused with the time, and its whole part can be had`, async ({ upscale }) => {
    const source = videos.cutClip(`a${ending}`);
    const { message, pieces } = await upscale(source);
    expect([videos.timeIn(message) > 4.5, videos.timeIn(message) < 7, pieces], message).toEqual([
      true,
      true,
      0,
    ]);
    expect(frameTimes((await upscale(source, { end: 4, model: "nearest" })).path)).toHaveLength(100);
  });
}

test("damage in the middle ends the job with its time, and the next job works", async ({ upscale }) => {
  const { message, pieces } = await upscale(videos.damagedClip(), { model: "nearest" });
  expect([videos.timeIn(message) > 4, videos.timeIn(message) <= 5, pieces], message).toEqual([true, true, 0]);
  expect((await upscale(makeClip("a.mp4", moving(0.2)))).frames).toBe(5);
});

test("a cancelled job goes on from its last finished part", async ({ upscale }) => {
  const source = makeClip("a.mp4", `${moving(20, "64x64")} ${tone(20)}`);
  expect((await upscale(source, { parts: true }, 0.7)).error).toBe("AbortError");
  const { path, frames, computed } = await upscale(source, { parts: true });
  expect([frames, computed]).toEqual([500, 260]);
  assertSameVideo(source, path);
});

test("without a store of its own, a job leaves nothing in the browser's storage", async ({
  upscale,
  page,
}) => {
  await upscale(makeClip("a.mp4", moving(0.2)));
  const count = await page.evaluate(
    () =>
      new Promise((resolve) => {
        indexedDB.open("kakudai-video-parts-v1").onsuccess = ({ target }) => {
          const counting = (target as IDBOpenDBRequest).result
            .transaction("parts")
            .objectStore("parts")
            .count();
          counting.onsuccess = () => resolve(counting.result);
        };
      }),
  );
  expect(count).toBe(0);
});

for (const codec of ["h264", "vp9", "av1"]) {
  test(`at the default quality, ${codec} stays above 40 dB`, async ({ upscale }) => {
    const painting = testData("pictures/bench");
    test.skip(!!painting.skip, `${painting.skip}`);
    const { source, ours } = await videos.panWithOurFrames(painting.path);
    expect(videos.psnr((await upscale(source, { codec })).path, ...ours)).toBeGreaterThanOrEqual(40);
  });
}

test("with onlyEnlarge, a video that is large enough is copied", async ({ upscale }) => {
  const source = makeClip("a.mp4", moving(0.2));
  const { path, passes, frames } = await upscale(source, { height: 48, onlyEnlarge: true });
  expect([passes, frames, readFileSync(path).equals(readFileSync(source))]).toEqual([0, 5, true]);
  assertSameVideo(
    source,
    (await upscale(source, { height: 128, onlyEnlarge: true, keepColours: true })).path,
  );
});
