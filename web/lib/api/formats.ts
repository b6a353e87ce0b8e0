// biome-ignore-all lint/suspicious/noControlCharactersInRegex: signatures are bytes.

/** The one table of file types. The worker, the page, the command and archives all read it. */

/** A file with several pictures is an animation or a document of pages. */
export type Content = "picture" | "animation" | "pages";

export interface Format<Name = OutputFormat> {
  kind: "picture" | "archive" | "video";
  label: string;
  mediaType: string;
  /** In lower case and without the dot. The first is the usual one. */
  endings: readonly [string, ...string[]];
  /** Matches the file's start, read as Latin-1. Absent where the format has none. */
  signature?: RegExp;
  /** Its codec is part of the core. Any other is a module that is loaded when a job needs it. */
  isInCore?: boolean;
  /** What `format: "same"` gives where this format is not written, or is written without the file's frames. */
  standIn?: Name;
}

/** A format that results can have. docs/formats.md says where the limits come from. */
export interface WrittenFormat<Name = OutputFormat> extends Format<Name> {
  holds: Content;
  /** The most pixels on a side, and in all. */
  side: number;
  megapixels: number;
  /** What the option `quality` does. */
  quality: "ignored" | "lossy" | "lossless-at-100";
  /** It can state a print resolution, and so pixels that are not square. */
  hasResolution: boolean;
  isShownByBrowsers: boolean;
}

/** Enough of a file's start for every signature. */
const SIGNATURE_BYTES = 512;

const archive = (label: string, mediaType: string, endings: Format<string>["endings"], signature?: RegExp) =>
  ({ kind: "archive", label, mediaType, endings, signature }) as const;

const video = (label: string, mediaType: string, endings: Format<string>["endings"], signature: RegExp) =>
  ({ kind: "video", label, mediaType, endings, signature }) as const;

/**
 * The first signature that matches counts. So tar, which starts with any file's name, comes before the pictures, and
 * AVIF before HEIC, with which it shares a brand. Both come before MP4, whose container they use.
 */
const table = {
  // An archive without entries, and the first part of a split one, start differently.
  zip: archive("ZIP", "application/zip", ["zip", "cbz"], /^PK(\x03\x04|\x05\x06|\x07\x08)/),
  epub: archive("EPUB", "application/epub+zip", ["epub"]),
  rar: archive("RAR", "application/vnd.rar", ["rar", "cbr"], /^Rar!\x1a\x07/),
  "7z": archive("7z", "application/x-7z-compressed", ["7z", "cb7"], /^7z\xbc\xaf\x27\x1c/),
  tar: archive("TAR", "application/x-tar", ["tar", "cbt"], /^.{257}ustar(\x0000| {2}\0)/s),
  png: {
    kind: "picture",
    label: "PNG",
    mediaType: "image/png",
    endings: ["png", "apng"],
    signature: /^\x89PNG/,
    isInCore: true,
    holds: "animation",
    side: 1_000_000,
    megapixels: 1000,
    quality: "ignored",
    hasResolution: true,
    isShownByBrowsers: true,
  },
  jpeg: {
    kind: "picture",
    label: "JPEG",
    mediaType: "image/jpeg",
    endings: ["jpg", "jpeg", "jfif"],
    signature: /^\xff\xd8/,
    isInCore: true,
    holds: "picture",
    side: 65_500,
    megapixels: 80,
    quality: "lossy",
    hasResolution: true,
    isShownByBrowsers: true,
  },
  webp: {
    kind: "picture",
    label: "WebP",
    mediaType: "image/webp",
    endings: ["webp"],
    signature: /^.{8}WEBP/s,
    holds: "animation",
    side: 16_383,
    megapixels: 36,
    quality: "lossless-at-100",
    hasResolution: false,
    isShownByBrowsers: true,
  },
  avif: {
    kind: "picture",
    label: "AVIF",
    mediaType: "image/avif",
    endings: ["avif"],
    signature: /^.{4}ftyp(.{4}){0,12}avi[fs]/s,
    standIn: "webp",
    holds: "picture",
    side: 32_768,
    megapixels: 36,
    quality: "lossy",
    hasResolution: false,
    isShownByBrowsers: true,
  },
  gif: {
    kind: "picture",
    label: "GIF",
    mediaType: "image/gif",
    endings: ["gif"],
    signature: /^GIF8/,
    holds: "animation",
    side: 65_535,
    megapixels: 36,
    quality: "ignored",
    hasResolution: false,
    isShownByBrowsers: true,
  },
  tiff: {
    kind: "picture",
    label: "TIFF",
    mediaType: "image/tiff",
    endings: ["tif", "tiff"],
    signature: /^(II[*+]\0|MM\0[*+])/,
    holds: "pages",
    side: 1_000_000,
    megapixels: 200,
    quality: "ignored",
    hasResolution: true,
    isShownByBrowsers: false,
  },
  heic: {
    kind: "picture",
    label: "HEIC",
    mediaType: "image/heic",
    endings: ["heic", "heif"],
    signature: /^.{4}ftyp(.{4}){0,12}(he[iv]|mif1)/s,
    standIn: "jpeg",
  },
  jxl: {
    kind: "picture",
    label: "JPEG XL",
    mediaType: "image/jxl",
    endings: ["jxl"],
    signature: /^(\xff\n|.{4}JXL )/s,
    standIn: "png",
  },
  bmp: {
    kind: "picture",
    label: "BMP",
    mediaType: "image/bmp",
    endings: ["bmp"],
    signature: /^BM/,
    isInCore: true,
    standIn: "png",
  },
  tga: {
    kind: "picture",
    label: "TGA",
    mediaType: "image/x-tga",
    endings: ["tga"],
    isInCore: true,
    holds: "picture",
    side: 65_535,
    megapixels: 200,
    quality: "ignored",
    hasResolution: false,
    isShownByBrowsers: false,
  },
  mov: video("MOV", "video/quicktime", ["mov"], /^(.{4}ftypqt|\0.{3}(moov|mdat|wide))/s),
  // Canon's raw photos and Apple's sound files use the container too.
  mp4: video("MP4", "video/mp4", ["mp4", "m4v", "3gp"], /^.{4}ftyp(?!crx|M4[ABP])/s),
  webm: video("WebM", "video/webm", ["webm"], /^\x1a\x45\xdf\xa3.{0,40}webm/s),
  mkv: video("MKV", "video/x-matroska", ["mkv"], /^\x1a\x45\xdf\xa3/),
  avi: video("AVI", "video/x-msvideo", ["avi"], /^RIFF.{4}AVI /s),
  // Packets of 188 bytes, each after a timestamp on Blu-ray. The ending .ts is more often TypeScript's.
  mpegts: video(
    "MPEG-TS",
    "video/mp2t",
    ["m2ts", "mts"],
    /^(G[@A\0\x1f].{186}G.{187}G|.{4}G@.{190}G.{191}G)/s,
  ),
  mpeg: video("MPEG", "video/mpeg", ["mpg", "mpeg", "vob"], /^\0\0\x01\xba/),
  flv: video("FLV", "video/x-flv", ["flv"], /^FLV\x01/),
  asf: video("WMV", "video/x-ms-wmv", ["wmv"], /^0&\xb2u\x8ef\xcf\x11/),
} as const satisfies Record<string, Format<string> | WrittenFormat<string>>;

export type FormatName = keyof typeof table;
export type OutputFormat = {
  [Name in FormatName]: (typeof table)[Name] extends { holds: Content } ? Name : never;
}[FormatName];

export const formats: Readonly<Record<FormatName, Format>> = table;

const names = Object.keys(table) as FormatName[];

/** The part of the table that is written. */
export const outputFormats = Object.fromEntries(
  Object.entries(table).filter(([, format]) => "holds" in format),
) as Readonly<Record<OutputFormat, WrittenFormat>>;

const isWritten = (name: string | undefined): name is OutputFormat =>
  name !== undefined && Object.hasOwn(outputFormats, name);

/** What the ending of a file's name or path stands for, in any case. */
export function formatOfName(name: string): FormatName | undefined {
  const ending = /\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? "";
  return names.find((each) => formats[each].endings.includes(ending));
}

/** What a file's first 512 bytes look like. It needs no worker, but only `inspect` checks that they tell the truth. */
export function formatOfContent(start: Uint8Array): FormatName | undefined {
  const text = String.fromCharCode(...start.subarray(0, SIGNATURE_BYTES));
  return names.find((each) => formats[each].signature?.test(text));
}

/** What of `PictureInfo` decides a result's format. */
export interface PictureType {
  format?: string;
  frames?: number;
  paged?: boolean;
}

/** The options that decide it. */
export interface FormatOptions {
  format?: OutputFormat | "same";
  frames?: "all" | "first";
}

/** What a job with these options is to keep of a file. */
export function wantedContent({ frames = 1, paged }: PictureType, options: FormatOptions): Content {
  if (frames === 1 || options.frames === "first") return "picture";
  return paged ? "pages" : "animation";
}

/** The format that a job with these options writes. */
export function resultFormat(picture: PictureType, options: FormatOptions = {}): OutputFormat {
  if (options.format && options.format !== "same") return options.format;
  const wanted = wantedContent(picture, options);
  const usual = wanted === "pages" ? "tiff" : "png";
  if (!options.format) return usual;
  const own = picture.format;
  if (isWritten(own) && ["picture", outputFormats[own].holds].includes(wanted)) return own;
  return formats[own as FormatName]?.standIn ?? usual;
}
