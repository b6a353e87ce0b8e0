/** Tells whether several pictures came through one pipe, by looking for a file's end marker with another's signature after it. */

/** Stricter than the signatures in the table of formats, because it is tried in the middle of compressed data. A newline may come first. */
const PICTURE_START =
  /^\s*(\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II[*+]\0|MM\0[*+]|BM.{4}\0{4}|.{4}ftyp(avi|hei|m[is]f1))/s;
/** Each format's end marker, under the first two bytes of its files. */
const ENDS: Record<string, string | undefined> = {
  "\x89P": "IEND\xaeB`\x82",
  "\xff\xd8": "\xff\xd9",
  GI: "\0;",
};

/** A phone's JPEG may be followed by its own depth or gain map, which its multi-picture index counts. */
function imagesOfPhoto(content: Buffer): number {
  const start = content.indexOf("MPF\0", 0, "latin1");
  if (start < 0) return 1;
  const index = content.subarray(start, start + 64);
  // The tag NumberOfImages, in each byte order, up to the lowest byte of its value.
  for (const tag of ["\x01\xb0\x04\0\x01\0\0\0", "\xb0\x01\0\x04\0\0\0\x01\0\0\0"]) {
    const at = index.indexOf(tag, 0, "latin1");
    if (at >= 0) return index[at + tag.length] || 1;
  }
  return 1;
}

export function holdsSeveral(content: Buffer): boolean {
  const textAt = (start: number, length: number) => content.toString("latin1", start, start + length);
  const startsPicture = (at: number) => PICTURE_START.test(textAt(at, 16));
  const end = ENDS[textAt(0, 2)];
  if (end) {
    let pictures = 1;
    for (let at = content.indexOf(end, 0, "latin1"); at >= 0; at = content.indexOf(end, at + 1, "latin1"))
      if (startsPicture(at + end.length)) pictures++;
    return pictures > (end === "\xff\xd9" ? imagesOfPhoto(content) : 1);
  }
  if (content.length <= 12) return false;
  const declared = { RI: content.readUInt32LE(4) + 8, BM: content.readUInt32LE(2) }[textAt(0, 2)];
  if (declared) return startsPicture(declared);
  return content.includes(content.subarray(0, textAt(4, 4) === "ftyp" ? 12 : 8), 12);
}
