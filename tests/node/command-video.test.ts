// Videos through the command, as ffprobe and ffmpeg see the results.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { runCommand, startCommand } from "../support/command.ts";
import { testData } from "../support/data.ts";
import { ffmpeg } from "../support/outside-programs.ts";
import { encodePng, pattern } from "../support/pictures.ts";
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

const skip = videos.needsFfmpeg;

async function upscaled(source: string, flags = "", ending = extname(source)): Promise<string> {
  const output = join(scratchFolder(), `out${ending}`);
  const { status, stderr } = await runCommand([
    "-i",
    source,
    "-o",
    output,
    ...flags.split(" ").filter(Boolean),
  ]);
  assert.equal(status, 0, stderr);
  assert.deepEqual(readdirSync(join(output, "..")), [`out${ending}`]);
  return output;
}

/** Gives the message, after checking that no file is left. */
async function refusal(
  source: string,
  flags: string[] = [],
  ending = extname(source),
  env = {},
): Promise<string> {
  const folder = scratchFolder();
  const { status, stderr } = await runCommand(["-i", source, "-o", join(folder, `out${ending}`), ...flags], {
    env,
  });
  assert.deepEqual([status, readdirSync(folder)], [1, []], stderr);
  assert.ok(stderr.includes(source), stderr);
  return stderr;
}

for (const [name, { make, hasPatches, scale = 2 }] of Object.entries(videos.CASES)) {
  test(`only the size changes: ${name}`, { skip }, async () => {
    const source = make();
    assertSameVideo(source, await upscaled(source, `-s ${scale}${scale > 2 ? " -m nearest" : ""}`), {
      hasPatches,
      scale,
    });
  });
}

// Small results keep these quick.
const samples = testData("video");
for (const name of samples.skip ? [] : readdirSync(samples.path)) {
  test(`only the picture changes: ${name}`, { skip }, async () => {
    const source = join(samples.path, name);
    const result = await upscaled(
      source,
      `-m nearest --width ${videos.smallWidthFor(source)}`,
      name.endsWith(".ts") ? ".mkv" : undefined,
    );
    assertSameVideo(source, result, { scale: 0 });
    assert.deepEqual(packetsOf(result, "s"), packetsOf(source, "s"));
    assert.deepEqual(probe(result).chapters, probe(source).chapters);
    const { codec_name, color_transfer, pix_fmt } = probe(result).video;
    if (name.startsWith("hdr"))
      assert.deepEqual([codec_name, color_transfer, pix_fmt], ["av1", "smpte2084", "yuv420p10le"]);
  });
}

test("subtitles, fonts, chapters and the title stay, and the place goes", { skip }, async () => {
  const source = videos.filmClip();
  const result = await upscaled(source);
  assert.deepEqual(packetsOf(result, "s"), packetsOf(source, "s"));
  assert.deepEqual(probe(result).chapters, probe(source).chapters);
  assert.equal(probe(result).format.tags.title, "A film");
  assert.deepEqual(
    ["not really a font", "+35.6"].map((text) => readFileSync(result).includes(text)),
    [true, false],
  );
  assert.ok(readFileSync(await upscaled(source, "--metadata keep-with-location")).includes("+35.6"));
});

test("what a container cannot hold is named, and left out only when allowed", { skip }, async () => {
  const source = videos.filmClip();
  assert.match(await refusal(source, [], ".mp4"), /would lose fonts.*\.mkv.*--drop-unsupported/);
  assert.match(await refusal(source, [], ".webm"), /a sound track \(ac3\)/);
  const { streams, chapters } = probe(await upscaled(source, "--drop-unsupported", ".mp4"));
  assert.deepEqual(
    [streams.slice(0, 3).map(({ codec_name }) => codec_name), chapters.length],
    [["h264", "ac3", "mov_text"], 2],
  );
});

test("a cover stays a cover", { skip }, async () => {
  const cover = makeClip("cover.png", `${moving(1)} -frames 1`);
  const source = makeClip(
    "a.mp4",
    `${moving(0.2)} -i ${cover} -map 0 -map 1 -c:1 copy -disposition:1 attached_pic`,
  );
  for (const ending of [".mp4", ".mkv"]) {
    const { streams } = probe(await upscaled(source, "", ending));
    assert.deepEqual(
      streams.map(({ disposition }) => disposition.attached_pic),
      [0, 1],
    );
  }
});

test("interlaced fields leave no combing", { skip }, async () => {
  const source = videos.interlacedClip();
  const result = await upscaled(source, "-m nearest -s 1");
  const combing = (path: string) => {
    const rows = ffmpeg.run(["-v", "error", "-i", path, "-pix_fmt", "gray", "-f", "rawvideo", "-"]);
    return rows.filter((value, at) => at % (128 * 64) >= 128 && Math.abs(value - rows[at - 128]!) > 100)
      .length;
  };
  assert.ok(combing(result) < combing(source) / 20, `${combing(result)} of ${combing(source)} pixels`);
  assertTimes(frameTimes(result), frameTimes(source), "frames");
});

for (const codec of ["h264", "hevc", "vp9", "av1"]) {
  test(`HDR stays HDR in ${codec}`, { skip }, async () => {
    const source = videos.hdrClip();
    const result = await upscaled(source, `--codec ${codec}`, ".mkv");
    const { codec_name, pix_fmt, color_transfer, color_primaries } = probe(result).video;
    assert.deepEqual(
      [codec_name, pix_fmt, color_transfer, color_primaries],
      [codec, "yuv420p10le", "smpte2084", "bt2020"],
    );
    assertSameVideo(source, result, { hasPatches: true });
  });
}

test("RGB, grey and 4:2:2 sources keep their colours", { skip }, async () => {
  for (const format of ["bgr0", "gray", "yuv422p10le"]) {
    const source = makeClip(
      "a.mkv",
      `${videos.patches()} -c:v ffv1 -pix_fmt ${format} -sws_flags accurate_rnd`,
    );
    assertSameVideo(source, await upscaled(source), { hasPatches: true });
  }
});

test("a height is that of square pixels", { skip }, async () => {
  const source = makeClip("a.mkv", `${moving(0.2, "72x48")} -vf setsar=32/27`);
  const { width, height, sample_aspect_ratio } = probe(await upscaled(source, "--height 108")).video;
  assert.deepEqual([width, height, sample_aspect_ratio], [192, 108, "1:1"]);
});

for (const ending of [".mp4", ".mkv"]) {
  test(`a trimmed ${ending} starts with the frame that was showing, and its sound stays in step`, {
    skip,
  }, async () => {
    const source = makeClip(`a${ending}`, `${moving(4)} ${tone(4)} -c:a ac3`);
    const result = await upscaled(source, "--start 0:02.5 --end 3");
    const within = (time: number) => time >= 2.5 && time < 3;
    const later = frameTimes(source)
      .filter(within)
      .map((time) => time - 2.5);
    assertTimes(frameTimes(result), [0, ...later], "frames");
    const [before, after] = [
      packetsOf(source, "a").filter(({ time }) => within(time)),
      packetsOf(result, "a"),
    ];
    assert.deepEqual(
      after.map(({ hash }) => hash),
      before.map(({ hash }) => hash),
    );
    assertTimes(
      after.map(({ time }) => time + 2.5),
      before.map(({ time }) => time),
      "sound packets",
    );
    assert.match(await refusal(source, ["--start", "9"]), /no frame from 0:09\.0.*until 0:04\.0/);
  });

  test(`a cut ${ending} is refused with the time, and its whole part can be had`, { skip }, async () => {
    const source = videos.cutClip(`a${ending}`);
    const time = videos.timeIn(await refusal(source));
    assert.ok(time > 4.5 && time < 7, `${time}`);
    assert.equal(frameTimes(await upscaled(source, "--end 4 -m nearest")).length, 100);
  });
}

test("damage in the middle ends the job with its time", { skip }, async () => {
  const time = videos.timeIn(await refusal(videos.damagedClip(), ["-m", "nearest"]));
  assert.ok(time > 4 && time <= 5, `${time}`);
});

for (const signal of ["SIGINT", "SIGKILL"] as const) {
  test(`after ${signal} the job goes on from its last finished part`, { skip }, async () => {
    const source = makeClip("a.mkv", `${moving(24, "64x64")} ${tone(24)}`);
    const folder = scratchFolder();
    const args = ["-i", source, "-o", join(folder, "out.mkv"), "--json"];
    const { child, ended } = startCommand(args);
    while (!readdirSync(folder).some((name) => existsSync(join(folder, name, "0.json"))))
      await setTimeout(10);
    child.kill(signal);
    await ended;
    assert.ok(readdirSync(folder).every((name) => name.startsWith(".")));
    const [{ resumedFrames, frames }] = (await runCommand(args)).records();
    assert.ok(resumedFrames >= 240 && resumedFrames < 600, `${resumedFrames}`);
    assert.deepEqual([frames, readdirSync(folder)], [600, ["out.mkv"]]);
    assertSameVideo(source, join(folder, "out.mkv"));
    assert.ok(videos.psnr(join(folder, "out.mkv"), await upscaled(source)) > 40);
  });
}

test("a folder's videos and pictures each keep their kind, whatever their names", { skip }, async () => {
  const [input, output] = [scratchFolder(), join(scratchFolder(), "-y a?b#%d")];
  const names = ["-i.mp4", "concat:a|b %03d'.mp4", "動画.MP4"];
  const clip = makeClip("a.mp4", moving(0.2));
  for (const name of names) copyFileSync(clip, join(input, name));
  copyFileSync(clip, Buffer.from(`${input}/\x83\x41.mp4`, "latin1"));
  makeClip("old.avi", `${moving(0.2)} ${tone(0.2)} -c:v mpeg4 -bf 2`, input);
  makeClip("song.m4a", `${tone(0.2)} -brand isom`, input);
  writeFileSync(join(input, "code.mts"), "export {};");
  writeFileSync(join(input, "picture.png"), await encodePng(pattern(8, 8)));
  const { status, stderr } = await runCommand(["-i", ".", "-o", output, "-m", "tiny", "--codec", "h264"], {
    cwd: input,
  });
  assert.equal(status, 0, stderr);
  assert.deepEqual(readdirSync(output).sort(), [...names, "\ufffdA.mp4", "old.mkv", "picture.png"].sort());
  for (const name of [...names, "old.mkv"]) assert.equal(frameTimes(join(output, name)).length, 5);
});

test("a playlist that is named like a video opens no other file", { skip }, async () => {
  const playlist = join(makeClip("real.mp4", moving(0.2)), "../list.mp4");
  writeFileSync(playlist, "ffconcat version 1.0\nfile real.mp4\n");
  assert.match(await refusal(playlist), /damaged at 0:00/);
});

test("wrong requests are refused by name", { skip }, async () => {
  const source = makeClip("a.mp4", moving(0.2));
  assert.match(
    await refusal(source, [], ".mp4", { PATH: scratchFolder() }),
    /ffprobe was not found.*apt install ffmpeg/,
  );
  assert.match(await refusal(source, ["--codec", "h264"], ".webm"), /cannot hold H\.264/);
  assert.match(await refusal(makeClip("wide.mp4", moving(0.1, "4200x16"))), /8400×32.*8192/);
  const { status, stderr } = await runCommand(["-i", source, "-o", join(scratchFolder(), "a.png")]);
  assert.deepEqual([status, /must end in \.mp4/.test(stderr)], [2, true]);
});

test("with --only-enlarge, a video that is large enough is copied, or at most encoded anew", {
  skip,
}, async () => {
  const source = videos.CASES["full range"]!.make();
  assert.deepEqual(readFileSync(await upscaled(source, "--height 48 --only-enlarge")), readFileSync(source));
  assertSameVideo(source, await upscaled(source, "--height 48 --only-enlarge", ".mov"), {
    scale: 1,
    hasPatches: true,
  });
  assertSameVideo(
    source,
    await upscaled(source, "--height 128 --only-enlarge --keep-colours --strength 0.5"),
    { hasPatches: true },
  );
});

test("a video can be written to standard output", { skip }, async () => {
  const source = makeClip("a.mkv", `${moving(0.2)} ${tone(0.2)}`);
  const result = join(scratchFolder(), "a.mkv");
  writeFileSync(result, (await runCommand(["-i", source, "-o", "-"])).stdout);
  assertSameVideo(source, result);
});

const painting = testData("pictures/bench");
test("at the default quality, every encoder stays above 40 dB", {
  skip: skip || painting.skip,
}, async (t) => {
  const { source, ours } = await videos.panWithOurFrames(painting.path);
  for (const codec of ["h264", "hevc", "vp9", "av1"]) {
    const decibels = videos.psnr(await upscaled(source, `--codec ${codec}`), ...ours);
    t.diagnostic(`${codec}: ${decibels} dB`);
    assert.ok(decibels >= 40, `${codec}: ${decibels} dB`);
  }
});
