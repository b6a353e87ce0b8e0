/** What Mediabunny does not tell of a file: the tracks and chapters that it passes over, edits, and whether it is whole. */

import type { Extra } from "./pipeline/extras.ts";

export interface Structure {
  extras: Extra[];
  /** An element reaches beyond the file's end. */
  isCut: boolean;
  isInterlaced: boolean;
  /** The picture is put together from several pieces of its track, or plays at another speed. */
  hasEdits: boolean;
  /** Where a single edit ends the picture, in seconds. */
  end?: number;
}

/** A box of MP4, or an element of Matroska. The bounds are those of its content. */
interface Element<Name> {
  name: Name;
  start: number;
  end: number;
}

/** Enough for any element's header, and for the fields that are read here. */
const PEEK_BYTES = 64;
/** A fragmented file has thousands of boxes at its top. Each takes a read. */
const MOST_ELEMENTS = 2000;

async function peek(file: Blob, at: number): Promise<DataView> {
  const bytes = new Uint8Array(PEEK_BYTES);
  bytes.set(new Uint8Array(await file.slice(at, at + PEEK_BYTES).arrayBuffer()));
  return new DataView(bytes.buffer);
}

const wordAt = (view: DataView, at: number) => String.fromCharCode(...new Uint8Array(view.buffer, at, 4));
const numberAt = (view: DataView, at: number, bytes: number) =>
  new Uint8Array(view.buffer, at, bytes).reduce((sum, byte) => sum * 256 + byte, 0);

type Bounds = Omit<Element<unknown>, "name">;

async function boxesIn(file: Blob, parent: Bounds | undefined): Promise<Element<string>[]> {
  const boxes: Element<string>[] = [];
  const limit = Math.min(parent?.end ?? 0, file.size);
  for (let at = parent?.start ?? 0; at + 8 <= limit && boxes.length < MOST_ELEMENTS; ) {
    const view = await peek(file, at);
    const [size, name] = [view.getUint32(0), wordAt(view, 4)];
    const [start, end] =
      size === 1 ? [at + 16, at + numberAt(view, 8, 8)] : [at + 8, size ? at + size : limit];
    // Cameras append data that is no box.
    if (end < start || !/^[\w ©]{4}$/.test(name)) break;
    boxes.push({ name, start, end });
    at = end;
  }
  return boxes;
}

export async function structureOfMp4(file: Blob): Promise<Structure> {
  async function find(parent: Bounds | undefined, ...path: string[]): Promise<Bounds | undefined> {
    let box = parent;
    for (const step of path) box = (await boxesIn(file, box)).find(({ name }) => name === step);
    return box;
  }
  const fieldsOf = async (box: Bounds | undefined) => box && peek(file, box.start);
  const top = await boxesIn(file, { start: 0, end: file.size });
  const movie = top.find(({ name }) => name === "moov");
  const isCut = top.some(({ name, end }) => end > file.size && ["mdat", "moov", "moof"].includes(name));
  const found: Structure = { extras: [], isCut, isInterlaced: false, hasEdits: false };
  const header = await fieldsOf(await find(movie, "mvhd"));
  const timescale = header?.getUint32(header.getUint8(0) === 1 ? 20 : 12) ?? 1;

  let hasChapterTrack = false;
  const handlers: string[] = [];
  for (const track of (await boxesIn(file, movie)).filter(({ name }) => name === "trak")) {
    const handler = await fieldsOf(await find(track, "mdia", "hdlr"));
    handlers.push(handler ? wordAt(handler, 8) : "");
    hasChapterTrack ||= (await find(track, "tref", "chap")) !== undefined;
    const edits =
      handlers.indexOf("vide") === handlers.length - 1 && (await fieldsOf(await find(track, "edts", "elst")));
    if (!edits) continue;
    const width = edits.getUint8(0) === 1 ? 8 : 4;
    const count = edits.getUint32(4);
    const entries = Array.from({ length: Math.min(count, 2) }, (_, index) => 8 + index * (2 * width + 4));
    const shown = entries.filter((at) => edits.getInt32(at + width) !== -1);
    found.hasEdits =
      count > 2 || shown.length > 1 || shown.some((at) => edits.getUint16(at + 2 * width) !== 1);
    if (shown.length === 1 && numberAt(edits, shown[0]!, width) > 0)
      found.end = entries.reduce((sum, at) => sum + numberAt(edits, at, width), 0) / timescale;
  }
  // Chapters are a text track that another refers to, or a list in the user data, or both.
  const texts = handlers.filter((handler) => ["sbtl", "text", "subt", "clcp", "subp"].includes(handler));
  if (texts.length > Number(hasChapterTrack)) found.extras.push({ kind: "subtitles" });
  const list = await find(movie, "udta", "chpl");
  if (hasChapterTrack || (list && list.end - list.start > 9)) found.extras.push({ kind: "chapters" });
  return found;
}

const SEGMENT = 0x18538067;
const SEEK_HEAD = 0x114d9b74;
const SEEK_ID = 0x53ab;
const TRACKS = 0x1654ae6b;
const TRACK_TYPE = 0x83;
const VIDEO = 0xe0;
const FLAG_INTERLACED = 0x9a;
const CLUSTER = 0x1f43b675;
const CHAPTERS = 0x1043a770;
const ATTACHMENTS = 0x1941a469;
const SUBTITLE_TYPE = 17;

/** It stops at the first cluster. An element of unknown size, as a recorder writes them, lasts as long as its parent. */
async function elementsIn(file: Blob, parent: Bounds | undefined): Promise<Element<number>[]> {
  const elements: Element<number>[] = [];
  const limit = Math.min(parent?.end ?? 0, file.size);
  for (let at = parent?.start ?? 0; at < limit && elements.length < MOST_ELEMENTS; ) {
    const view = await peek(file, at);
    const lengthAt = (offset: number) => Math.clz32(view.getUint8(offset)) - 23;
    const [nameBytes, sizeBytes] = [lengthAt(0), lengthAt(lengthAt(0))];
    const name = numberAt(view, 0, nameBytes);
    if (name === CLUSTER || nameBytes > 4 || sizeBytes > 8) break;
    view.setUint8(nameBytes, view.getUint8(nameBytes) & (0xff >> sizeBytes));
    const size = numberAt(view, nameBytes, sizeBytes);
    const start = at + nameBytes + sizeBytes;
    at = size >= 2 ** (7 * sizeBytes) - 1 ? limit : start + size;
    elements.push({ name, start, end: at });
  }
  return elements;
}

export async function structureOfMatroska(file: Blob): Promise<Structure> {
  /** The elements that a path leads to. `undefined` stands for any name. */
  async function all(parents: Bounds[], ...path: (number | undefined)[]): Promise<Element<number>[]> {
    let found = parents as Element<number>[];
    for (const step of path) {
      const children = await Promise.all(found.map((parent) => elementsIn(file, parent)));
      found = children.flat().filter(({ name }) => name === (step ?? name));
    }
    return found;
  }
  const valuesOf = (elements: Bounds[]) =>
    Promise.all(
      elements.map(async ({ start, end }) => numberAt(await peek(file, start), 0, Math.min(end - start, 8))),
    );
  const segments = (await all([{ start: 0, end: file.size }], SEGMENT)).slice(0, 1);
  const tracks = await all(segments, TRACKS, undefined);
  // What lies behind the clusters is listed before them.
  const parts = [
    ...(await all(segments, undefined)).map(({ name }) => name),
    ...(await valuesOf(await all(segments, SEEK_HEAD, undefined, SEEK_ID))),
  ];
  const has = {
    subtitles: (await valuesOf(await all(tracks, TRACK_TYPE))).includes(SUBTITLE_TYPE),
    chapters: parts.includes(CHAPTERS),
    attachments: parts.includes(ATTACHMENTS),
  };
  return {
    extras: (Object.keys(has) as (keyof typeof has)[]).filter((kind) => has[kind]).map((kind) => ({ kind })),
    isCut: segments.some(({ end }) => end > file.size),
    isInterlaced: (await valuesOf(await all(tracks, VIDEO, FLAG_INTERLACED))).includes(1),
    hasEdits: false,
  };
}
