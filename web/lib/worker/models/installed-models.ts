import { basicScale, catalogue } from "../../api/catalogue.ts";
import type { ModelStore } from "../../api/model-store.ts";
import { NOISE_LEVELS } from "../../api/options.ts";
import type { ModelInfo } from "../../api/types.ts";
import type { Selector } from "../backends/selector.ts";

const NEAREST: ModelInfo = { name: "nearest", installed: true, noiseLevels: [-1], backends: ["engine"] };

export async function installedModels(store: ModelStore, selector: Selector): Promise<ModelInfo[]> {
  const paths = await store.installed();
  const models = catalogue.map((model) => {
    const usable = model.networks.filter(
      ({ scale, files }) =>
        scale === basicScale(model) && (model.embedded || files.every((file) => paths.has(file.path))),
    );
    return {
      name: model.name,
      installed: usable.length > 0,
      noiseLevels: NOISE_LEVELS.filter((level) => usable.some((network) => network.noise.includes(level))),
      backends: selector.able(true).map(({ name }) => name),
    };
  });
  return [...models, NEAREST];
}
