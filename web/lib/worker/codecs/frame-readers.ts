import { badOption } from "../../api/errors.ts";
import type { Answer, Argument } from "../../api/protocol.ts";
import type { Core } from "../core/core.ts";
import { ColourAdapter } from "./colour.ts";
import { Input } from "./input.ts";

/** An original and its result, and a second result to compare with. */
const MOST_OPEN = 3;

/** Keeps the latest files open, so that frames read in order are each decoded once. */
export class FrameReaders {
  readonly #core: Core;
  readonly #open = new Map<number, { input: Input; colour: ColourAdapter; next: number }>();

  constructor(core: Core) {
    this.#core = core;
  }

  /** Gives nothing where it needs the file, which the caller leaves out at first. */
  async read({ id, index, picture }: Argument<"readFrame">): Promise<Answer<"readFrame">> {
    const opened = picture && !this.#open.has(id) ? await Input.open(this.#core, picture) : undefined;
    const reader =
      this.#open.get(id) ??
      (opened && {
        input: opened,
        colour: new ColourAdapter(this.#core, opened.info.format, "rgba"),
        next: 0,
      });
    if (!reader) return undefined;
    // Another call may have opened the file while this one waited.
    if (reader.input !== opened) opened?.[Symbol.dispose]();
    this.#open.delete(id);
    this.#open.set(id, reader);
    for (const old of [...this.#open.keys()].slice(0, -MOST_OPEN)) this.#close(old);

    const { frames } = reader.input.info;
    if (index >= frames)
      throw badOption(`There is no frame ${index}: they are numbered from 0 to ${frames - 1}.`);
    try {
      for (; reader.next !== index; reader.next = (reader.next + 1) % frames)
        reader.input.next().raster[Symbol.dispose]();
      const { raster, milliseconds } = reader.input.next();
      reader.next = (index + 1) % frames;
      using frame = (await reader.colour.toPicture(raster)).picture;
      const pixels = { ...frame.layout().size, data: new Uint8ClampedArray(this.#core.rgbaOf(frame).buffer) };
      return { ...pixels, milliseconds };
    } catch (error) {
      this.#close(id);
      throw error;
    }
  }

  #close(id: number): void {
    this.#open.get(id)?.input[Symbol.dispose]();
    this.#open.delete(id);
  }
}
