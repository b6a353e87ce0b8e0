import { basicScale, type CatalogueModel, findModel } from "../../api/catalogue.ts";
import { badOption, hasCode, type KakudaiError } from "../../api/errors.ts";
import type { JobRequest } from "../../api/protocol.ts";
import type { ModelName, NoiseLevel } from "../../api/types.ts";
import type { LoadedNetwork } from "../backends/backend.ts";
import type { JobContext } from "../context.ts";
import type { Networks } from "./networks.ts";
import { chooseChain, type Pass, withAlpha } from "./passes.ts";

/** A catalogue model's name, none for the default, or a user's network. */
export type Model = ModelName | undefined | LoadedNetwork;

/** What a job asks of a model. */
export interface Need {
  factor: number;
  noise: NoiseLevel;
  /** Whether alpha goes through a network. */
  alpha: boolean;
}

export interface Plan {
  model: string;
  noise: NoiseLevel;
  passes: Pass<LoadedNetwork>[];
}

/** So that a batch does not wait for the same failing download at every picture. */
const RETRY_MILLISECONDS = 60_000;

function isUnavailable(error: unknown): error is KakudaiError {
  return hasCode(error, "model-missing", "download-failed", "bad-model");
}

/** A user's model has one network, which runs at least once and decides about noise by itself. */
function planUserModel(network: LoadedNetwork, need: Need, context: JobContext): Plan {
  if (network.oddity) context.notify({ code: "odd-model", message: `${network.name}: ${network.oddity}` });
  const { scale } = network.geometry;
  if (scale === 1 && need.factor > 1) {
    throw badOption(`The model ${network.name} does not enlarge. Use it with a scale of 1.`);
  }
  const pass = { colour: network, alpha: need.alpha && scale > 1 ? network : undefined };
  const passes = [pass];
  while (scale ** passes.length < need.factor) passes.push(pass);
  return { model: network.name, noise: -1, passes };
}

/** Chooses and loads the networks of a model. */
export class Planner {
  readonly #networks: Networks;
  #failedDownload: { error: KakudaiError; at: number } | undefined;

  constructor(networks: Networks) {
    this.#networks = networks;
  }

  /** Reads a user's model, whose scale a job must know before it can say what it needs. */
  async resolve(model: JobRequest["model"], context: JobContext): Promise<Model> {
    return typeof model === "object" ? this.#networks.fromUser(model, context) : model;
  }

  async plan(model: Model, need: Need, context: JobContext): Promise<Plan> {
    if (typeof model === "object") return planUserModel(model, need, context);
    if (model === "nearest") return { model, noise: -1, passes: [] };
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

  async #planDefault(need: Need, context: JobContext): Promise<Plan> {
    const failed = this.#failedDownload;
    if (failed && performance.now() - failed.at < RETRY_MILLISECONDS) throw failed.error;
    try {
      return await this.#planNamed(findModel("cunet")!, need, context);
    } catch (error) {
      if (hasCode(error, "download-failed")) {
        this.#failedDownload = { error, at: performance.now() };
      }
      throw error;
    }
  }

  /** A model counts as installed with the networks of its basic scale, so those stand in for any that is missing. */
  async #planNamed(model: CatalogueModel, asked: Need, context: JobContext): Promise<Plan> {
    const basic = basicScale(model);
    // A model without noise levels always denoises, so it runs even for a picture that keeps its size.
    const isLevelless = asked.noise >= 0 && !model.networks.some(({ noise }) => noise.includes(asked.noise));
    const need: Need = isLevelless ? { ...asked, noise: -1, factor: Math.max(asked.factor, basic) } : asked;
    try {
      return await this.#load(model, need, context);
    } catch (error) {
      const onlyBasic = chooseChain(model.networks, need.factor, need.noise).every(
        ({ scale }) => scale === basic,
      );
      if (onlyBasic || !hasCode(error, "model-missing")) throw error;
      const reduced = { ...model, networks: model.networks.filter(({ scale }) => scale === basic) };
      const plan = await this.#load(reduced, need, context).catch((second: unknown) => {
        throw isUnavailable(second) ? error : second;
      });
      context.notify({
        code: "other-scale",
        message: `The ${basic}× networks of "${model.name}" stood in for one that is not installed. ${error.message}`,
      });
      return plan;
    }
  }

  async #load(model: CatalogueModel, need: Need, context: JobContext): Promise<Plan> {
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
