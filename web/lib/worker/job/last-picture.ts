import type { PictureFile } from "../../api/protocol.ts";
import type { Settings } from "../../api/settings.ts";
import type { AdaptedPicture, ColourAdapter, ColourStep } from "../codecs/colour.ts";
import { type Description, describe, Input } from "../codecs/input.ts";
import type { Core, Metadata, Picture, Raster } from "../core/core.ts";
import { wrapsOf } from "./look.ts";

/** What is done about transparency before a job: alpha is dropped, or visible colours are bled under it. Neither can be undone. */
export type Treatment = "none" | "dropped" | `bled-${Settings["edges"]}`;

export function treatmentFor({ alpha, edges }: Settings, usesNetworks: boolean): Treatment {
  return alpha === "drop" ? "dropped" : usesNetworks && alpha !== "separate" ? `bled-${edges}` : "none";
}

export function treat(core: Core, picture: Picture, treatment: Treatment): void {
  if (treatment === "dropped") picture.dropAlpha();
  else if (treatment !== "none")
    core.bleed(picture, wrapsOf(treatment.slice("bled-".length) as Settings["edges"]));
}

interface Kept extends Description, AdaptedPicture {
  id: number;
  frames: Settings["frames"];
  /** The file's own, and what was done about its colours. */
  metadata: Metadata;
  colourStep: ColourStep;
  isMadeGrey: boolean;
  treatment: Treatment;
}

/** Keeps the latest decoded picture, because a page previews the same file again and again. */
export class LastPicture {
  readonly #core: Core;
  #kept: Kept | undefined;

  constructor(core: Core) {
    this.#core = core;
  }

  async describe(file: PictureFile): Promise<Description> {
    return this.#kept?.id === file.id ? this.#kept : describe(this.#core, file);
  }

  /** The picture, ready for a job. It is valid until the next call. */
  async open(
    file: PictureFile,
    { frames }: Settings,
    treatment: Treatment,
    colour: ColourAdapter,
  ): Promise<AdaptedPicture> {
    let kept = this.#kept;
    if (
      kept?.id !== file.id ||
      (kept.summary.hasOwnStill && kept.frames !== frames) ||
      kept.colourStep !== colour.stepFor(kept.metadata) ||
      kept.isMadeGrey !== colour.makesGrey ||
      (kept.treatment !== "none" && kept.treatment !== treatment)
    ) {
      this.#kept = undefined;
      kept?.picture[Symbol.dispose]();
      const { raster, ...description } = await this.#decode(file, frames);
      const metadata = raster.metadata();
      const { picture, notices } = await colour.toPicture(raster);
      const colourStep = colour.stepFor(metadata);
      kept = {
        ...description,
        id: file.id,
        frames,
        metadata,
        colourStep,
        isMadeGrey: colour.makesGrey,
        notices,
        picture,
        treatment: "none",
      };
      this.#kept = kept;
    }
    if (kept.treatment !== treatment && kept.picture.hasAlpha()) {
      kept.treatment = treatment;
      treat(this.#core, kept.picture, treatment);
    }
    return kept;
  }

  async #decode(file: PictureFile, frames: Settings["frames"]): Promise<Description & { raster: Raster }> {
    using input = await Input.open(this.#core, file);
    const { info, summary } = input;
    return {
      info,
      summary,
      raster: frames === "all" && summary.hasOwnStill ? input.next().raster : input.still(),
    };
  }
}
