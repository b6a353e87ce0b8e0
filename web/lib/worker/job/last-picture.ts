import type { PictureFile } from "../../api/protocol.ts";
import type { Settings } from "../../api/settings.ts";
import type { Notice } from "../../api/types.ts";
import { Input } from "../codecs/input.ts";
import type { Core, Picture } from "../core/core.ts";

/** What has been done to a picture's hidden colours. None of it can be undone. */
type Treatment = "none" | "dropped" | "bled-extend" | "bled-wrap";

export interface OpenPicture {
  picture: Picture;
  notices: Notice[];
}

async function firstFrame(core: Core, file: Uint8Array): Promise<OpenPicture> {
  const input = new Input(core, file);
  try {
    return { picture: (await input.next())!, notices: input.notices };
  } finally {
    input.delete();
  }
}

/** Keeps the latest decoded picture, because a page previews the same file again and again. */
export class LastPicture {
  readonly #core: Core;
  #kept: (OpenPicture & { id: number; treatment: Treatment }) | undefined;

  constructor(core: Core) {
    this.#core = core;
  }

  /** The picture, ready for a job. It is valid until the next call. */
  async open(file: PictureFile, { alpha, edges }: Settings, bleeds: boolean): Promise<OpenPicture> {
    const treatment = alpha === "drop" ? "dropped" : bleeds ? (`bled-${edges}` as const) : "none";
    let kept = this.#kept;
    if (kept?.id !== file.id || (kept.treatment !== "none" && kept.treatment !== treatment)) {
      this.#kept = undefined;
      kept?.picture.delete();
      kept = { ...(await firstFrame(this.#core, file.content)), id: file.id, treatment: "none" };
      this.#kept = kept;
    }
    if (kept.treatment !== treatment && kept.picture.hasAlpha()) {
      kept.treatment = treatment;
      if (treatment === "dropped") kept.picture.dropAlpha();
      else kept.picture.bleed(edges === "wrap");
    }
    return kept;
  }
}
