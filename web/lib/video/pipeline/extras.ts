/** What a video has beside its picture and sound, where the result cannot have it. */

import { KakudaiError } from "kakudai";

export interface Extra {
  /** "tones" are the darkest and brightest of the picture, where a browser's decoder clips them. */
  kind: "subtitles" | "chapters" | "attachments" | "sound" | "video" | "transparency" | "tones";
  /** A track's codec or name. */
  detail?: string;
}

const WORDS: Record<Extra["kind"], string> = {
  subtitles: "subtitles",
  chapters: "chapters",
  attachments: "fonts or other attachments",
  sound: "a sound track",
  video: "a further video track",
  transparency: "transparency",
  tones: "the darkest and brightest tones, which this browser's decoder cuts off",
};

export function describeExtras(extras: Extra[]): string {
  const names = new Set(extras.map(({ kind, detail }) => WORDS[kind] + (detail ? ` (${detail})` : "")));
  return [...names].join(", ");
}

export function wouldDrop(extras: Extra[], advice: string): KakudaiError {
  return new KakudaiError(
    "unsupported-format",
    `The result would lose ${describeExtras(extras)}. ${advice}`,
    {
      reason: "would-drop",
    },
  );
}
