import { basicScale, type CatalogueModel, type CatalogueNetwork, findModel } from "../../api/catalogue.ts";
import { badOption, hasCode, type KakudaiError } from "../../api/errors.ts";
import type { ModelStore } from "../../api/model-store.ts";
import { CHAIN_SEPARATOR, hasNoiseLevels, noiseKind } from "../../api/noise-kinds.ts";
import { NOISE_LEVELS } from "../../api/options.ts";
import type { JobRequest } from "../../api/protocol.ts";
import type { ModelName, NoiseLevel } from "../../api/types.ts";
import type { LoadedNetwork } from "../backends/backend.ts";
import type { JobContext } from "../context.ts";
import { networksIn } from "./installed-models.ts";
import type { Networks } from "./networks.ts";
import { chooseChain, type Pass, withAlpha } from "./passes.ts";

/** A catalogue model's name, or a user's network. A job has a chain of them, or none for the default. */
export type Model = ModelName | LoadedNetwork;

/** What a job asks of a model. */
export interface Need {
  factor: number;
  noise: NoiseLevel;
  /** The user did not ask for that level, so a near one may stand in. */
  isNoiseAutomatic: boolean;
  /** Whether alpha goes through a network. */
  alpha: boolean;
}

/** Which networks a job runs, in order. */
export interface ModelPlan {
  model: string;
  noise: NoiseLevel;
  passes: Pass<LoadedNetwork>[];
}

/** So that a batch does not wait for the same failing download at every picture. */
const RETRY_MILLISECONDS = 60_000;

function isUnavailable(error: unknown): error is KakudaiError {
  return hasCode(error, "model-missing", "download-failed", "bad-model");
}

/** For a model without noise levels. It reports level −1, so asking for that gets no notice. */
function ignoreNoise(model: string, { noise, isNoiseAutomatic }: Need, context: JobContext): void {
  if (isNoiseAutomatic || noise < 0) return;
  const message = `Noise level ${noise} was ignored, because the model ${model} has no levels.`;
  context.notify({ code: "noise-ignored", message });
}

/** A user's model has one network, which runs at least once and decides about noise by itself. */
function planUserModel(network: LoadedNetwork, need: Need, context: JobContext): ModelPlan {
  if (network.oddity) context.notify({ code: "odd-model", message: `${network.name}: ${network.oddity}` });
  ignoreNoise(network.name, need, context);
  const { scale } = network.geometry;
  if (scale === 1 && need.factor > 1) {
    throw badOption(`The model ${network.name} does not enlarge. Use it with a scale of 1.`);
  }
  const pass = { colour: network, alpha: need.alpha && scale > 1 ? network : undefined };
  const passes = [pass];
  while (scale ** passes.length < need.factor) passes.push(pass);
  return { model: network.name, noise: -1, passes };
}

const nameOf = (models: Model[]) =>
  models.map((model) => (typeof model === "object" ? model.name : model)).join(CHAIN_SEPARATOR) || "cunet";

export const planNoNetwork = (models: Model[]): ModelPlan => ({
  model: nameOf(models),
  noise: -1,
  passes: [],
});

/** The factor at which a model runs once. */
function smallestScale(model: Model, noise: NoiseLevel): number {
  if (typeof model === "object" || model === "nearest") return 1;
  const serving = findModel(model)!.networks.filter((network) =>
    network.noise.includes(hasNoiseLevels(model) ? noise : -1),
  );
  return Math.min(...serving.map(({ scale }) => scale));
}

/** Chooses and loads the networks of a model. */
export class Planner {
  readonly #networks: Networks;
  readonly #store: ModelStore;
  #failedDownload: { error: KakudaiError; at: number } | undefined;

  constructor(networks: Networks, store: ModelStore) {
    this.#store = store;
    this.#networks = networks;
  }

  /** Whether the caller left out the files of a model that is no longer loaded. */
  lacksFiles(models: JobRequest["models"]): boolean {
    return models.some(
      (model) => typeof model === "object" && !model.files && !this.#networks.sentBefore(model),
    );
  }

  /** Starts a job. It reads a user's models, whose scales the job must know before it can say what it needs. */
  async resolve(models: JobRequest["models"], context: JobContext): Promise<Model[]> {
    this.#networks.startJob(models.filter((model) => typeof model === "object"));
    const resolved: Model[] = [];
    for (const model of models)
      resolved.push(typeof model === "object" ? await this.#networks.fromUser(model, context) : model);
    return resolved;
  }

  /** In a chain, each model runs at least once, and the last reaches the size. The first with levels denoises. */
  async plan(models: Model[], need: Need, context: JobContext): Promise<ModelPlan> {
    if (models.length < 2) return this.#planOne(models[0], need, context);
    const denoiser = Math.max(
      models.findIndex((model) => typeof model === "string" && hasNoiseLevels(model)),
      0,
    );
    const chain = planNoNetwork(models);
    for (const [index, model] of models.entries()) {
      const noise = index === denoiser ? need.noise : -1;
      const reached = chain.passes.reduce((product, { colour }) => product * colour.geometry.scale, 1);
      const factor = Math.max(
        smallestScale(model, noise),
        index === models.length - 1 ? need.factor / reached : 1,
      );
      const isNoiseAutomatic = need.isNoiseAutomatic && index === denoiser;
      const own = await this.#planOne(model, { ...need, factor, noise, isNoiseAutomatic }, context);
      chain.passes.push(...own.passes);
      if (index === denoiser) chain.noise = own.noise;
    }
    return chain;
  }

  async #planOne(model: Model | undefined, need: Need, context: JobContext): Promise<ModelPlan> {
    if (typeof model === "object") return planUserModel(model, need, context);
    if (model === "nearest") {
      ignoreNoise(model, need, context);
      return { model, noise: -1, passes: [] };
    }
    if (model) return this.#planNamed(findModel(model)!, need, context);
    try {
      return await this.#planDefault(need, context);
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      context.notify({
        code: "default-model",
        message: `The built-in model "lite" was used, because "cunet" is not available. ${error.message}`,
      });
      return this.#planNamed(findModel("lite")!, need, context);
    }
  }

  async #planDefault(need: Need, context: JobContext): Promise<ModelPlan> {
    const cunet = findModel("cunet")!;
    const failed = this.#failedDownload;
    const isRecent = failed && performance.now() - failed.at < RETRY_MILLISECONDS;
    if (isRecent) return this.#planStandIn(cunet, need, failed.error, context);
    return this.#load(cunet, need, context).catch((error) => {
      if (hasCode(error, "download-failed")) this.#failedDownload = { error, at: performance.now() };
      return this.#planStandIn(cunet, need, error, context);
    });
  }

  #planNamed(model: CatalogueModel, asked: Need, context: JobContext): Promise<ModelPlan> {
    // A model without noise levels always denoises, so it runs even for a picture that keeps its size.
    const isLevelless = asked.noise >= 0 && noiseKind(model.name, asked.noise) === "fixed";
    if (isLevelless) ignoreNoise(model.name, asked, context);
    const need: Need = isLevelless
      ? { ...asked, noise: -1, factor: Math.max(asked.factor, basicScale(model)) }
      : asked;
    return this.#load(model, need, context).catch((error) => this.#planStandIn(model, need, error, context));
  }

  /** After a network could not be had: those of the basic scale stand in, and then the nearest noise level. */
  async #planStandIn(
    model: CatalogueModel,
    need: Need,
    failure: unknown,
    context: JobContext,
  ): Promise<ModelPlan> {
    if (!hasCode(failure, "model-missing", "download-failed")) throw failure;
    const isMissing = failure.code === "model-missing";
    const paths = new Set([
      ...(await this.#store.kept()),
      ...((isMissing && (await this.#store.served())) || []),
    ]);
    const basic = basicScale(model);
    const attempt = (networks: CatalogueNetwork[], noise: NoiseLevel) =>
      this.#load(
        { ...model, networks: networks.filter(({ scale }) => scale === basic) },
        { ...need, noise },
        context,
      ).catch((error) => {
        if (!isUnavailable(error)) throw error;
      });

    const available = networksIn(model, paths);
    const hasLevel = (level: NoiseLevel) =>
      available.some(({ scale, noise }) => scale === basic && noise.includes(level));
    const canReach = (level: NoiseLevel) => hasLevel(level) && (need.factor <= basic || hasLevel(-1));
    const usesOthers = chooseChain(model.networks, need.factor, need.noise).some(
      ({ scale }) => scale !== basic,
    );
    // A site need not list its models.
    const ofBasicScale =
      usesOthers &&
      (isMissing || canReach(need.noise)) &&
      (await attempt(isMissing ? model.networks : available, need.noise));
    if (ofBasicScale) {
      const message = `The ${basic}× networks of "${model.name}" stood in for one that is not installed. ${failure.message}`;
      context.notify({ code: "other-scale", message });
      return ofBasicScale;
    }

    const distance = (level: NoiseLevel) => Math.abs(level - need.noise);
    const [nearest] = NOISE_LEVELS.filter(canReach).sort((a, b) => distance(a) - distance(b));
    // With its own level available, a job lacks at most the network for alpha, which must not be dropped unsaid.
    const mayDiffer = nearest === need.noise ? !need.alpha || hasLevel(-1) : need.isNoiseAutomatic;
    const plan = nearest !== undefined && mayDiffer && (await attempt(available, nearest));
    if (!plan) throw failure;
    if (nearest !== need.noise) {
      context.notify({
        code: "other-noise",
        message: `Noise level ${nearest} stood in for level ${need.noise}. ${failure.message}`,
      });
    }
    return plan;
  }

  async #load(model: CatalogueModel, need: Need, context: JobContext): Promise<ModelPlan> {
    const chain = chooseChain(model.networks, need.factor, need.noise);
    const chosen = chain.map((colour) => (need.alpha ? withAlpha(model.networks, colour) : { colour }));
    const wanted = chosen.flatMap(({ colour, alpha = colour }) => [colour, alpha]);
    const loaded = await this.#networks.fromCatalogue(model, wanted, context);
    const passes = chosen.map(({ colour, alpha }) => ({
      colour: loaded.get(colour)!,
      alpha: alpha && loaded.get(alpha),
    }));
    return { model: model.name, noise: need.noise, passes };
  }
}
