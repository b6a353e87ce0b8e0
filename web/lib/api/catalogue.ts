/** The known models: models/catalogue.json, spelled out network by network. */

import data from "../../../models/catalogue.json" with { type: "json" };
import type { ModelName, NoiseKind, NoiseLevel } from "./values.ts";

export type CatalogueName = Exclude<ModelName, "nearest">;

export interface CatalogueFile {
  /** Under the models folder, with forward slashes. For an embedded model, beside the library. */
  path: string;
  /** Where its makers publish it. Absent for an embedded model. */
  url?: string;
  /** `url` is a ZIP archive that holds it under its name. */
  isArchived?: boolean;
  /** Only a download must have its digest. A models folder may hold any file in its place. */
  isReplaceable?: boolean;
  /** Absent, with `bytes`, where no digest is pinned. */
  sha256?: string;
  bytes?: number;
}

/** Fields of wasm/geometry.h. */
type StatedGeometry = Record<string, number | boolean | string>;

export interface CatalogueNetwork {
  scale: number;
  /** The noise levels that it runs for. */
  noise: NoiseLevel[];
  /** Present only where it differs from what those levels usually mean. */
  noiseKind?: NoiseKind;
  /** The input, enlarged by nearest neighbour, is to be added to the graph's output. */
  addsInput: boolean;
  /** The .onnx, or the .param and then the .bin. A mixed network has those of a second after them. */
  files: CatalogueFile[];
  /** In a mixed network, the share of the second one's weights, from 0 to 1. */
  mixedShare?: number;
}

export interface CatalogueModel {
  name: CatalogueName;
  credit: string;
  format: "ncnn" | "onnx";
  folder: string;
  /** Ships with the library, and is not in the models folder. */
  embedded: boolean;
  /** The fields of the geometry that cannot be worked out from the graph. */
  geometry?: StatedGeometry;
  /** The other fields, for a user's replacement file whose graph the core cannot read. Only replaceable files have it. */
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

interface StoredNetwork extends Pick<CatalogueNetwork, "scale" | "noise" | "noiseKind"> {
  name: string;
  addsInput?: boolean;
  mix?: { name: string; share: number };
}

interface StoredModel extends Pick<CatalogueModel, "credit" | "format" | "folder" | "geometry" | "unread"> {
  networks: string;
  /** Of a folder, or of an archive. */
  url?: string;
  archive?: string;
  files: Record<string, [bytes: number, sha256: string]>;
}

/** The most bytes to accept for a file or an archive whose size is not pinned. */
export const MAX_FILE_BYTES = 100_000_000;

const stored = data as unknown as StoredCatalogue;
const EXTENSIONS = { ncnn: ["param", "bin"], onnx: ["onnx"] };

function describeFile(model: StoredModel, name: string): CatalogueFile {
  const pinned = model.files[name];
  return {
    path: `${model.folder}/${name}`,
    ...(model.url && { url: model.url + name }),
    ...(model.archive && { url: model.archive, isArchived: true }),
    ...(model.unread && { isReplaceable: true }),
    ...(pinned && { bytes: pinned[0], sha256: pinned[1] }),
  };
}

function describeModel(name: CatalogueName, model: StoredModel): CatalogueModel {
  return {
    name,
    credit: model.credit,
    format: model.format,
    folder: model.folder,
    embedded: !model.url && !model.archive,
    geometry: model.geometry,
    unread: model.unread,
    networks: (stored.networks[model.networks] ?? []).map((network) => ({
      scale: network.scale,
      noise: network.noise,
      noiseKind: network.noiseKind,
      addsInput: network.addsInput ?? false,
      files: [network.name, network.mix?.name ?? []]
        .flat()
        .flatMap((stem) =>
          EXTENSIONS[model.format].map((extension) => describeFile(model, `${stem}.${extension}`)),
        ),
      mixedShare: network.mix?.share,
    })),
  };
}

export const catalogue: readonly CatalogueModel[] = Object.entries(stored.models).map(([name, model]) =>
  describeModel(name as CatalogueName, model),
);

export const embeddedModels = catalogue.filter((model) => model.embedded);

export function findModel(name: string): CatalogueModel | undefined {
  return catalogue.find((model) => model.name === name);
}

/** Any size can be reached with the networks of this scale alone. */
export function basicScale({ networks }: CatalogueModel): number {
  return Math.min(...networks.map(({ scale }) => scale).filter((scale) => scale > 1));
}
