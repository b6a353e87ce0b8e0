/** The known models: models/catalogue.json, spelled out network by network. */

import data from "../../../models/catalogue.json" with { type: "json" };
import type { ModelName, NoiseLevel } from "./types.ts";

export type CatalogueName = Exclude<ModelName, "nearest">;

export interface CatalogueFile {
  /** Under the models folder, with forward slashes. For an embedded model, beside the library. */
  path: string;
  /** Where its makers publish it. Absent for an embedded model. */
  url?: string;
  /** Absent, with `bytes`, where no digest is pinned. */
  sha256?: string;
  bytes?: number;
}

/** Fields of wasm/geometry.h. */
type StatedGeometry = Record<string, number | boolean>;

export interface CatalogueNetwork {
  scale: number;
  /** The levels that it serves. */
  noise: NoiseLevel[];
  /** The input, enlarged by nearest neighbour, is to be added to the graph's output. */
  addsInput: boolean;
  /** The .onnx, or the .param and then the .bin. */
  files: CatalogueFile[];
}

export interface CatalogueModel {
  name: CatalogueName;
  credit: string;
  format: "ncnn" | "onnx";
  folder: string;
  /** Ships with the library, and is not in the models folder. */
  embedded: boolean;
  /** What no graph tells. */
  geometry?: StatedGeometry;
  /** Where its files have no pinned digest: the rest, for one whose graph the core cannot read. */
  unread?: StatedGeometry;
  networks: CatalogueNetwork[];
}

/** The content of index.json in a served models folder. */
export interface ModelIndex {
  version: 1;
  /** The `path` of every file that is there. */
  files: string[];
}

interface StoredCatalogue {
  networks: Record<string, StoredNetwork[]>;
  models: Record<CatalogueName, StoredModel>;
}

interface StoredNetwork extends Pick<CatalogueNetwork, "scale" | "noise"> {
  name: string;
  addsInput?: boolean;
}

interface StoredModel extends Pick<CatalogueModel, "credit" | "format" | "folder" | "geometry" | "unread"> {
  networks: string;
  url?: string;
  files: Record<string, [bytes: number, sha256: string]>;
}

/** The bound on a catalogue file of no pinned size. The largest known is 19 MB. */
export const MAX_FILE_BYTES = 100_000_000;

const stored = data as unknown as StoredCatalogue;
const EXTENSIONS = { ncnn: ["param", "bin"], onnx: ["onnx"] };

function describeFile(model: StoredModel, name: string): CatalogueFile {
  const pinned = model.files[name];
  return {
    path: `${model.folder}/${name}`,
    ...(model.url && { url: model.url + name }),
    ...(pinned && { bytes: pinned[0], sha256: pinned[1] }),
  };
}

function describeModel(name: CatalogueName, model: StoredModel): CatalogueModel {
  return {
    name,
    credit: model.credit,
    format: model.format,
    folder: model.folder,
    embedded: model.url === undefined,
    geometry: model.geometry,
    unread: model.unread,
    networks: (stored.networks[model.networks] ?? []).map((network) => ({
      scale: network.scale,
      noise: network.noise,
      addsInput: network.addsInput ?? false,
      files: EXTENSIONS[model.format].map((extension) => describeFile(model, `${network.name}.${extension}`)),
    })),
  };
}

export const catalogue: readonly CatalogueModel[] = Object.entries(stored.models).map(([name, model]) =>
  describeModel(name as CatalogueName, model),
);

export function findModel(name: string): CatalogueModel | undefined {
  return catalogue.find((model) => model.name === name);
}
