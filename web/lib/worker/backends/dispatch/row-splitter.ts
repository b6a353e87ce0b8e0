import type { GridPlace } from "../../core/core.ts";

/** What is expected of a device, in milliseconds. */
export interface Estimate<Device> {
  device: Device;
  /** Until it has finished what it already has. */
  backlog: number;
  /** For the tile in question. */
  tile: number;
}

/**
 * Shares rows of tiles between two devices. A tile takes its halo from its left-hand neighbour only on the same device,
 * so a row is cut at most once: the faster device takes tiles from the left for as long as it finishes each before the
 * other would finish all the rest. With idle devices that need 1 s and 2 s a tile, a row of 9 is cut into 6 and 3.
 */
export class RowSplitter<Device> {
  /** The latest row of each grid. */
  readonly #rows = new Map<number, { row: number; left: Device; isCut: boolean }>();

  choose(place: GridPlace, estimates: Estimate<Device>[]): Device {
    let state = this.#rows.get(place.grid);
    if (state?.row !== place.row || !place.handsAcross) {
      const [faster] = [...estimates].sort((first, second) => first.tile - second.tile);
      state = { row: place.row, left: faster!.device, isCut: false };
      this.#rows.set(place.grid, state);
    }
    const left = estimates.find(({ device }) => device === state.left)!;
    const right = estimates.find((estimate) => estimate !== left)!;
    // Tiles that hand nothing on go one by one.
    const rest = place.handsAcross ? (place.columns - place.column) * place.inferencesPerTile : 1;
    state.isCut ||= left.backlog + left.tile > right.backlog + rest * right.tile;
    return (state.isCut ? right : left).device;
  }
}
