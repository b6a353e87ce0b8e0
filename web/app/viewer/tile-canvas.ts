import type { Tile } from "kakudai";
import { reducedSize } from "./limits.ts";

/** Shows a job's tiles as they finish. */
export class TileCanvas {
  readonly canvas = document.createElement("canvas");
  isReduced = false;
  /** Settles when every tile so far is on the canvas. */
  drawn: Promise<unknown> = Promise.resolve();
  #context: CanvasRenderingContext2D | undefined;

  readonly draw = (tile: Tile): void => {
    const context = this.#context ?? this.#open(tile);
    const pixels = new ImageData(tile.pixels, tile.width, tile.height);
    if (this.isReduced)
      this.drawn = Promise.allSettled([this.drawn, this.#drawReduced(context, tile, pixels)]);
    else context.putImageData(pixels, tile.x, tile.y);
  };

  /** For showing alone: some browsers add noise to it. */
  async toBlob(): Promise<Blob | undefined> {
    await this.drawn;
    return new Promise((resolve) => this.canvas.toBlob((blob) => resolve(blob ?? undefined)));
  }

  /** Frees its pixels now, whatever still refers to it. */
  release(): void {
    Object.assign(this.canvas, { width: 0, height: 0 });
  }

  #open({ outputWidth, outputHeight }: Tile): CanvasRenderingContext2D {
    const size = reducedSize({ width: outputWidth, height: outputHeight });
    Object.assign(this.canvas, size);
    this.isReduced = size.width < outputWidth || size.height < outputHeight;
    this.#context = this.canvas.getContext("2d")!;
    return this.#context;
  }

  async #drawReduced(context: CanvasRenderingContext2D, tile: Tile, pixels: ImageData): Promise<void> {
    // Whole pixels, so that neighbouring tiles meet without a line.
    const column = (x: number) => Math.round((x * this.canvas.width) / tile.outputWidth);
    const row = (y: number) => Math.round((y * this.canvas.height) / tile.outputHeight);
    const [x, y] = [column(tile.x), row(tile.y)];
    const bitmap = await createImageBitmap(pixels);
    context.drawImage(bitmap, x, y, column(tile.x + tile.width) - x, row(tile.y + tile.height) - y);
    bitmap.close();
  }
}
