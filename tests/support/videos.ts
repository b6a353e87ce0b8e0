// Clips that ffmpeg makes, and what ffprobe and ffmpeg see in a result.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assumedColour, type RawFrame } from "kakudai";
import { ffmpeg, ffprobe } from "./outside-programs.ts";
import { scratchFolder } from "./scratch.ts";
import { withUpscaler } from "./upscaler.ts";

export const needsFfmpeg = ffmpeg.skip || ffprobe.skip;

/** Arguments are split at spaces. Gives the file's path. */
export function makeClip(name: string, args: string, folder = scratchFolder()): string {
  ffmpeg.run(["-v", "error", "-y", ...args.split(/\s+/), `file:${join(folder, name)}`]);
  return join(folder, name);
}

const PATCHES = ["0000ff", "ff0000", "00ff00", "fafafa", "050505", "1e3cc8", "c8b428", "808080"];

/** Eight flat patches in two rows, as RGB. No turn or mirroring leaves it as it is. */
export function patches(width = 128, height = 64, seconds = 0.5): string {
  const boxes = PATCHES.map(
    (colour, at) => `drawbox=iw/4*${at % 4}:ih/2*${at >> 2}:iw/4+1:ih/2+1:0x${colour}:fill`,
  );
  const exactly = "format=yuv444p";
  return `-f lavfi -i color=s=128x64:r=10:d=${seconds},${exactly},${boxes},format=rgb24,scale=${width}:${height}:flags=neighbor`;
}

export const moving = (seconds: number, size = "96x64", rate = 25) =>
  `-f lavfi -i testsrc2=s=${size}:r=${rate}:d=${seconds}`;
export const tone = (seconds: number, hertz = 440) => `-f lavfi -i sine=f=${hertz}:d=${seconds}:r=48000`;
const coded = (matrix: string, range = "tv") =>
  `-vf scale=out_color_matrix=${matrix}:out_range=${range}:flags=accurate_rnd,format=yuv420p -crf 6`;

/** Writes a display matrix into an MP4's only track. */
function withMatrix(path: string, [a, b, c, d]: number[]): string {
  const bytes = readFileSync(path);
  const matrix = bytes.indexOf("tkhd") + 44;
  for (const [at, value] of [
    [0, a],
    [4, b],
    [12, c],
    [16, d],
  ])
    bytes.writeInt32BE(value! * 65536, matrix + at!);
  writeFileSync(path, bytes);
  return path;
}

export interface Case {
  make(): string;
  /** For those whose colours are compared patch by patch. */
  hasPatches?: boolean;
  scale?: number;
}

const colourCase = (name: string, args: string, scale?: number, size: number[] = []): Case => ({
  make: () => makeClip(name, `${patches(...size)} ${args}`),
  hasPatches: true,
  scale,
});
const turned = (matrix: number[]): Case => ({
  make: () =>
    withMatrix(
      makeClip("a.mp4", `${patches()} ${coded("bt601")},setsar=4/3`.replace(" -crf 6,", ",")),
      matrix,
    ),
  hasPatches: true,
});

/** What users of other upscalers report as going wrong. Each must come out the same but for its size. */
export const CASES: Record<string, Case> = {
  "an uneven rate": {
    make: () =>
      makeClip(
        "a.mp4",
        `${moving(1)} ${tone(2)} -vf setpts=(N+N*N/25)/25/TB -fps_mode passthrough -enc_time_base:v 1:1000`,
      ),
  },
  "an uneven rate in WebM": {
    make: () =>
      makeClip(
        "a.webm",
        `${moving(1)} ${tone(2)} -vf setpts=(N+N*N/25)/25/TB -fps_mode passthrough -enc_time_base:v 1:1000 -deadline realtime`,
      ),
  },
  "an edit list that hides the first frames": {
    make() {
      // Each frame moves the patches on by one, so the colours tell which frame comes first.
      const whole = makeClip(
        "a.mp4",
        `${patches(128, 64, 1.5)},scroll=h=0.25 ${tone(1.5)} ${coded("bt601")}`,
      );
      return makeClip("b.mp4", `-ss 0.5 -i ${whole} -c copy`);
    },
    hasPatches: true,
  },
  "sound that starts late, in MOV": {
    make: () => makeClip("a.mov", `${moving(1)} -itsoffset 0.4 ${tone(0.6)}`),
  },
  "three sound tracks that no browser encodes": {
    make: () =>
      makeClip(
        "a.mkv",
        `${moving(1)} ${tone(1)} ${tone(1, 880)} -map 0 -map 1 -map 2 -map 1 -c:a:0 ac3 -c:a:1 flac -c:a:2 aac
         -metadata:s:a:0 language=jpn -metadata:s:a:1 language=eng`,
      ),
  },
  "tagged BT.601, enlarged past 720 lines": colourCase(
    "a.mp4",
    `${coded("bt601")} -colorspace smpte170m`,
    12,
  ),
  "untagged BT.601, enlarged past 720 lines": colourCase("a.mp4", coded("bt601"), 12),
  "untagged BT.601 that repeats its headers": colourCase(
    "a.mkv",
    `${coded("bt601")} -x264-params repeat-headers=1`,
  ),
  "untagged BT.601 in VP9": colourCase("a.webm", `${coded("bt601")} -b:v 0`),
  "tagged BT.709 at a small size": colourCase("a.mp4", `${coded("bt709")} -colorspace bt709`),
  "untagged HD": colourCase("a.mp4", coded("bt709"), 1, [1280, 96]),
  "full range": colourCase("a.mp4", `${coded("bt709", "pc")} -colorspace bt709 -color_range pc`),
  "anamorphic pixels in Matroska": colourCase("a.mkv", coded("bt601").replace(" -crf", ",setsar=32/27 -crf")),
  "odd sides": colourCase("a.webm", `${coded("bt601")} -b:v 0`, 1, [127, 65]),
  "a quarter turn": turned([0, 1, -1, 0]),
  "three quarter turns": turned([0, -1, 1, 0]),
  "a mirroring": turned([-1, 0, 0, 1]),
  "a turn with a mirroring": turned([0, 1, 1, 0]),
  "more frames than one part holds": { make: () => makeClip("a.mp4", `${moving(21, "64x64")} ${tone(21)}`) },
};

/** A file is not changed once it has been looked at. */
const reports = new Map<string, string>();

export function probe(path: string) {
  const shownParts = ["-show_streams", "-show_format", "-show_chapters"];
  if (!reports.has(path))
    reports.set(path, `${ffprobe.run(["-v", "error", ...shownParts, "-of", "json", `file:${path}`])}`);
  const { streams, format, chapters } = JSON.parse(reports.get(path)!);
  return { streams, format, chapters, video: streams.find((each) => each.codec_type === "video") };
}

const listOf = (path: string, streams: string, entries: string, ...more: string[]) =>
  JSON.parse(
    `${ffprobe.run(["-v", "error", "-select_streams", streams, "-show_entries", entries, ...more, "-of", "json", `file:${path}`])}`,
  );

/** What a player shows as 0. Only a broadcast's clock starts elsewhere. */
const originOf = (path: string) => (path.endsWith(".ts") ? Number(probe(path).format.start_time) : 0);

export function frameTimes(path: string): number[] {
  const origin = originOf(path);
  return listOf(path, "v:0", "packet=pts_time,flags")
    .packets.flatMap(({ pts_time, flags }) => (flags.includes("D") ? [] : pts_time - origin))
    .sort((a, b) => a - b);
}

export function packetsOf(path: string, stream: string): { time: number; hash: string }[] {
  const origin = originOf(path);
  return listOf(path, stream, "packet=pts_time,data_hash", "-show_data_hash", "MD5").packets.map(
    (packet) => ({
      time: packet.pts_time - origin,
      hash: packet.data_hash,
    }),
  );
}

export function assertTimes(actual: number[], expected: number[], what: string, tolerance = 0.0011): void {
  assert.equal(actual.length, expected.length, `the number of ${what}`);
  const wrong = actual.findIndex((time, at) => !(Math.abs(time - expected[at]!) <= tolerance));
  assert.equal(wrong, -1, `${what}: number ${wrong} is at ${actual[wrong]}, and not ${expected[wrong]}`);
}

/** The first frame as a player shows it, upright, in RGB and with noise averaged out. Without a tag, it assumes BT.601 below HD. */
export function shown(path: string, width: number, height: number, filter = "neighbor"): Buffer {
  const { color_space: tag, width: across, height: down } = probe(path).video;
  const matrix =
    { bt709: "bt709", smpte170m: "bt601", bt2020nc: "bt2020" }[tag] ??
    (across >= 1280 || down > 576 ? "bt709" : "bt601");
  const toRgb = `scale=in_color_matrix=${matrix}:flags=accurate_rnd+full_chroma_int,format=gbrp`;
  const args = [
    "-frames",
    "1",
    "-vf",
    // A blur reaches further in the smaller picture, which would move the means of areas.
    `${toRgb},${filter === "neighbor" ? "avgblur=4," : ""}scale=${width}:${height}:flags=${filter}`,
    "-pix_fmt",
    "rgb24",
  ];
  return ffmpeg.run(["-v", "error", "-i", `file:${path}`, "-an", ...args, "-f", "rawvideo", "-"]);
}

function shapeOf(path: string): number {
  const {
    width,
    height,
    sample_aspect_ratio: aspect = "1:1",
    side_data_list: sideData = [],
  } = probe(path).video;
  const shape = (width / height) * (aspect.split(":").reduce((a, b) => a / b) || 1);
  return sideData.some(({ rotation }) => rotation % 180) ? 1 / shape : shape;
}

export function assertDecodes(path: string): void {
  const { stderr, status } = spawnSync(ffmpeg.path, [
    "-v",
    "error",
    "-i",
    `file:${path}`,
    "-enc_time_base:v",
    "1:90000",
    "-f",
    "null",
    "-",
  ]);
  assert.deepEqual([status, `${stderr}`], [0, ""]);
}

export function assertSameSound(source: string, result: string): void {
  const tracksOf = (path: string) => probe(path).streams.filter(({ codec_type }) => codec_type === "audio");
  const names = (path: string) =>
    tracksOf(path).map(({ codec_name, tags }) => [codec_name, tags?.language ?? "und"]);
  assert.deepEqual(names(result), names(source));
  for (const at of tracksOf(source).keys()) {
    const [before, after] = [packetsOf(source, `a:${at}`), packetsOf(result, `a:${at}`)];
    assert.deepEqual(
      after.map(({ hash }) => hash),
      before.map(({ hash }) => hash),
    );
    assertTimes(
      after.map(({ time }) => time),
      before.map(({ time }) => time),
      "sound packets",
      0.0021,
    );
  }
}

/**
 * Some writers leave a late start of the sound out of the file's length. The picture's own length is no guide: ffmpeg sums its
 * packets' spacing in the order of decoding.
 */
function lengthOf(path: string): number {
  const { format, streams } = probe(path);
  // Subtitles may outlast the rest, and a browser leaves them out. Matroska states where each track ends.
  const others = streams.filter(({ codec_type, tags }) => codec_type !== "subtitle" && tags?.DURATION);
  if (others.length > 0 && streams.some(({ codec_type }) => codec_type === "subtitle"))
    return Math.max(
      ...others.map(({ tags }) => tags.DURATION.split(":").reduce((sum, part) => 60 * sum + Number(part), 0)),
    );
  const sound = streams.filter(({ codec_type, duration }) => codec_type === "audio" && duration);
  return Math.max(
    format.duration,
    ...sound.map(({ start_time, duration }) => start_time - originOf(path) + Number(duration)),
  );
}

/** Small results keep tests quick. A narrower source keeps its width, as an uneven enlargement would move its edges. */
export const smallWidthFor = (path: string) => Math.min(360, probe(path).video.width);

/** Nothing but the size of the picture may differ. With a scale of 0, any size will do. */
export function assertSameVideo(
  source: string,
  result: string,
  { hasPatches = false, scale = 2 } = {},
): void {
  const [before, after] = [probe(source).video, probe(result).video];
  const sides = ({ width, height }, factor = 1) =>
    [width, height].map((side) => 2 * Math.ceil((side * factor) / 2)).sort();
  if (scale) assert.deepEqual(sides(after), sides(before, scale));
  assert.ok(
    Math.abs(shapeOf(result) / shapeOf(source) - 1) < 0.01,
    `shapes of ${shapeOf(source)} and ${shapeOf(result)}`,
  );
  for (const tag of ["color_space", "color_primaries", "color_transfer"])
    assert.ok(after[tag], `${tag} is tagged`);
  assertDecodes(result);
  assertTimes(frameTimes(result), frameTimes(source), "frames");
  assertTimes([lengthOf(result)], [lengthOf(source)], "the length", 0.042);
  assertSameSound(source, result);
  if (before.color_transfer === "smpte2084" && after.color_transfer !== "smpte2084") return;
  const [old, now] = [source, result].map((path) =>
    hasPatches ? shown(path, 4, 4) : shown(path, 4, 4, "area"),
  );
  const largest = Math.max(...old!.map((value, at) => Math.abs(value - now![at]!)));
  assert.ok(
    largest <= (hasPatches ? 2 : 4),
    `colours differ by ${largest}: ${[...old!]} against ${[...now!]}`,
  );
}

/** Of all planes, over all frames. */
export function psnr(one: string, other: string, otherFormat: string[] = []): number {
  const inStep = "[0]settb=1,setpts=N[a];[1]settb=1,setpts=N[b];[a][b]psnr";
  const { stderr } = spawnSync(ffmpeg.path, [
    "-i",
    one,
    ...otherFormat,
    "-i",
    other,
    "-an",
    "-lavfi",
    inStep,
    "-f",
    "null",
    "-",
  ]);
  return Number(/average:(\S+)/.exec(`${stderr}`)![1]!.replace("inf", "Infinity"));
}

export const hdrClip = (name = "a.webm") =>
  makeClip(
    name,
    `${patches()} -vf scale=out_color_matrix=bt2020,format=yuv420p10le,lutyuv=y=val*0.6:u=512+(val-512)/4:v=512+(val-512)/4
     -c:v libvpx-vp9 -crf 4 -b:v 0 -colorspace bt2020nc -color_primaries bt2020 -color_trc smpte2084`,
  );

/** Each field shows another moment, so a moving edge is combed. */
export const interlacedClip = () =>
  makeClip(
    "a.mp4",
    "-f lavfi -i nullsrc=s=128x64:r=50:d=0.4,geq=if(gt(X\\,N*5)\\,235\\,16):128:128 -vf interlace=lowpass=0 -flags +ildct+ilme -crf 6",
  );

/** With subtitles, a font and two chapters. */
export function filmClip(): string {
  const folder = scratchFolder();
  const chapter = (start: number, title: string) =>
    `[CHAPTER]\nTIMEBASE=1/10\nSTART=${start}\nEND=${start + 10}\ntitle=${title}\n`;
  writeFileSync(
    join(folder, "chapters"),
    `;FFMETADATA1\ntitle=A film\nlocation=+35.6+139.7/\n${chapter(0, "One")}${chapter(10, "Two")}`,
  );
  writeFileSync(
    join(folder, "a.srt"),
    "1\n00:00:00,200 --> 00:00:00,600\nHello\n\n2\n00:00:01,200 --> 00:00:01,600\nこんにちは\n",
  );
  writeFileSync(join(folder, "a.ttf"), "not really a font");
  return makeClip(
    "film.mkv",
    `${moving(2)} ${tone(2)} -i ${folder}/a.srt -i ${folder}/chapters -map 0 -map 1 -map 2 -map_metadata 3 -c:a ac3 -c:s ass
     -attach ${folder}/a.ttf -metadata:s:t mimetype=font/ttf`,
  );
}

/** Ten seconds, of which the file has about the first six. */
export function cutClip(name: string): string {
  const path = makeClip(name, `${moving(10)} ${name.endsWith("mp4") ? "-movflags +faststart" : "-g 25"}`);
  const bytes = readFileSync(path);
  writeFileSync(path, bytes.subarray(0, bytes.length * 0.62));
  return path;
}

/** Ten seconds, with the frame at five overwritten. */
export function damagedClip(): string {
  const path = makeClip("a.mp4", `${moving(10)} -bf 0 -g 125 -sc_threshold 0`);
  const { pos, size } = listOf(path, "v:0", "packet=pos,size").packets[125];
  writeFileSync(path, readFileSync(path).fill(0x5a, Number(pos), Number(pos) + Number(size)));
  return path;
}

/** The time in a message, in seconds. */
export const timeIn = (message: string) => Number(/damaged at 0:(\d\d\.\d)/.exec(message)?.[1]);

export function rawFrames(path: string): RawFrame[] {
  const { width, height } = probe(path).video;
  const bytes = ffmpeg.run(["-v", "error", "-i", path, "-fps_mode", "passthrough", "-f", "rawvideo", "-"]);
  const length = 1.5 * width * height;
  const colour = assumedColour({}, { width, height });
  return Array.from({ length: bytes.length / length }, (_, at) => {
    const data = new Uint8Array(bytes.subarray(at * length, (at + 1) * length));
    return { data, width, height, format: "I420", colour };
  });
}

/** A pan over the benchmark's painting, on which a picture is shown `held` times. Each copy is encoded anew. */
export function panClip(folder: string, size: string, frames: number, held = 1, encoder = "-crf 20"): string {
  const painting = join(folder, readdirSync(folder).find((name) => name.startsWith("painting"))!);
  const pan = `scale=960:720,crop=${size.replace("x", ":")}:floor(n/${held})*3:floor(n/${held})*2`;
  return makeClip(
    "pan.mp4",
    `-loop 1 -r 24 -i ${painting} -frames ${frames} -vf ${pan},format=yuv420p ${encoder}`,
  );
}

/** A clip, and the arguments of `psnr` for the frames that `tiny` makes of it before any encoder. */
export async function panWithOurFrames(folder: string) {
  const source = panClip(folder, "320x180", 24);
  const results: Uint8Array[] = [];
  await withUpscaler({}, async (upscaler) => {
    await upscaler.upscaleFrames(rawFrames(source), ({ data }) => results.push(data));
  });
  const path = join(scratchFolder(), "ours.yuv");
  writeFileSync(path, Buffer.concat(results));
  return { source, ours: [path, ["-s", "640x360"]] as [string, string[]] };
}
