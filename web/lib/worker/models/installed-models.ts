import {
  basicScale,
  type CatalogueModel,
  type CatalogueNetwork,
  catalogue,
  findModel,
} from "../../api/catalogue.ts";
import { KakudaiError } from "../../api/errors.ts";
import type { ModelStore } from "../../api/model-store.ts";
import { NOISE_LEVELS } from "../../api/options.ts";
import type { ModelInfo, ModelName } from "../../api/types.ts";
import type { Devices } from "../backends/dispatch/devices.ts";
import type { JobContext } from "../context.ts";
import { Downloads } from "./downloads.ts";

const NEAREST: ModelInfo = {
  name: "nearest",
  installed: true,
  noiseLevels: [-1],
  keptNoiseLevels: [-1],
  kept: true,
  unsure: false,
  backends: ["engine"],
};

/** The networks whose files are all among these. */
export function networksIn(model: CatalogueModel, paths: ReadonlySet<string>): CatalogueNetwork[] {
  return model.networks.filter(({ files }) => model.embedded || files.every((file) => paths.has(file.path)));
}

async function survey(store: ModelStore) {
  const [kept, served] = await Promise.all([store.kept(), store.served()]);
  return { kept, installed: new Set([...kept, ...(served ?? [])]), unsure: !served };
}

export async function installedModels(store: ModelStore, devices: Devices): Promise<ModelInfo[]> {
  const { kept, installed, unsure } = await survey(store);
  const models = catalogue.map((model) => {
    const [usable, atHand] = [networksIn(model, installed), networksIn(model, kept)];
    const levelsOf = (networks: CatalogueNetwork[]) =>
      NOISE_LEVELS.filter((level) =>
        networks.some(({ scale, noise }) => scale === basicScale(model) && noise.includes(level)),
      );
    return {
      name: model.name,
      installed: levelsOf(usable).length > 0,
      noiseLevels: levelsOf(usable),
      keptNoiseLevels: levelsOf(atHand),
      kept: atHand.length > 0 && atHand.length === usable.length,
      unsure: unsure && !model.embedded,
      backends: devices.able(true).map(({ name }) => name),
    };
  });
  return [...models, NEAREST];
}

export async function keepModel(store: ModelStore, name: ModelName, context: JobContext): Promise<undefined> {
  const model = findModel(name);
  if (!model || model.embedded) return;
  const { installed, unsure } = await survey(store);
  if (unsure)
    throw new KakudaiError("download-failed", "The site's list of models could not be fetched. Try again.");
  const networks = networksIn(model, installed);
  if (networks.length === 0) throw new KakudaiError("model-missing", `The model "${name}" is not installed.`);
  for (const [index, { files }] of networks.entries()) {
    await new Downloads(store).read(files, context.signal, (fraction) =>
      context.report("load", (index + fraction) / networks.length),
    );
  }
  if (networksIn(model, await store.kept()).length < networks.length) {
    throw new KakudaiError(
      "download-failed",
      `The browser did not keep "${name}": its storage is full or blocked.`,
    );
  }
}
