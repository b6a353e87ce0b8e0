import { setAssetUrls } from "../asset-loader.ts";
import type { LoadedNetwork } from "../backend.ts";
import type { CorePicture } from "../codecs/image-core.ts";
import { inspectPicture, Output } from "../codecs/index.ts";
import { checkOutput } from "../codecs/limits.ts";
import type { Core, Job } from "../core.ts";
import { EngineBackend } from "../engine-backend.ts";
import { naming } from "../errors.ts";
import { installedModels } from "../loading/installed-models.ts";
import { loadCore } from "../loading/load-core.ts";
import { Networks } from "../loading/networks.ts";
import { createWebStore } from "../loading/web-store.ts";
import type { ModelStore } from "../model-store.ts";
import { OrtBackends } from "../ort/index.ts";
import type { Answer, Argument, Order, PictureFile, StartUp } from "../protocol.ts";
import { DEFAULT_SCALE, type Framing, frame } from "../sizes.ts";
import type { ModelName, Notice, UnstableOptions } from "../types.ts";
import { type Backends, type OpenPlan, openPlan } from "./backends.ts";
import { LastPicture } from "./last-picture.ts";
import { type Need, type Plan, Planner, planUserModel } from "./planner.ts";
import { type Run, whenIdle } from "./run.ts";
import { runTiles } from "./tile-loop.ts";

/** A catalogue model's name, none for the default, or a user's network. */
type Model = ModelName | undefined | LoadedNetwork;

const SINGLE_THREAD: Notice = {
  code: "single-thread",
  message:
    "This ran on one thread, because the page is not cross-origin isolated. Serve it over HTTPS or from " +
    "localhost, with Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.",
};

async function openStore(modelsUrl: string | undefined): Promise<ModelStore> {
  if (modelsUrl && !modelsUrl.startsWith("file:")) return createWebStore(modelsUrl);
  const { createFolderStore } = await import("../node/folder-store.ts");
  return createFolderStore(modelsUrl && process.getBuiltinModule("node:url").fileURLToPath(modelsUrl));
}

/** A user's network that cannot enlarge would fail at the usual default. */
function defaultScale(model: Model): number {
  return typeof model === "object" && model.geometry.scale === 1 ? 1 : DEFAULT_SCALE;
}

/** What the worker does for each call, and what it keeps between calls. */
export class Service {
  readonly #core: Core;
  readonly #store: ModelStore;
  readonly #backends: Backends;
  readonly #networks: Networks;
  readonly #planner: Planner;
  readonly #lastPicture: LastPicture;
  readonly #traces: boolean;
  #stopIdleWork: (() => void) | undefined;

  static async start({ assetUrls, threads, modelsUrl, unstable }: StartUp): Promise<Service> {
    setAssetUrls(assetUrls);
    return new Service(await loadCore(threads, unstable), await openStore(modelsUrl), unstable);
  }

  private constructor(core: Core, store: ModelStore, unstable: UnstableOptions) {
    this.#core = core;
    this.#store = store;
    const engine = new EngineBackend(core);
    engine.engine.skipFlatAreas(unstable.skipFlatAreas ?? true);
    this.#backends = { engine, ort: new OrtBackends(core, engine, unstable) };
    this.#networks = new Networks(core, this.#backends.ort, store);
    this.#planner = new Planner(this.#networks);
    this.#lastPicture = new LastPicture(core);
    this.#traces = unstable.trace ?? false;
    if (this.#traces) core.startTrace();
  }

  get description(): Answer<"start"> {
    return { build: this.#core.build, threads: this.#core.threads };
  }

  async upscale(order: Argument<"upscale">, run: Run): Promise<Answer<"upscale">> {
    this.#stopIdleWork?.();
    const { picture: file, settings } = order;
    const info = await this.inspect(file);
    const model = await this.#resolveModel(order, run);
    const framing = await naming(file.name, () => {
      const framing = frame(info, { ...settings, scale: settings.scale ?? defaultScale(model) });
      checkOutput(framing.window, settings.format);
      return framing;
    });
    const noise = settings.noise === "auto" ? info.noise : settings.noise;
    const usesNetworks =
      typeof model === "object" || (model !== "nearest" && (framing.factor > 1 || noise >= 0));

    run.begin("decode");
    const { picture, notices } = await naming(file.name, () =>
      this.#lastPicture.open(file, settings, usesNetworks),
    );
    for (const notice of notices) run.notify(notice);

    run.begin("load");
    const alpha = settings.alpha === "network" && picture.hasAlpha();
    const plan = await this.#plan(model, { factor: framing.factor, noise, alpha }, run);
    const opened = await openPlan(this.#backends, plan, settings, run);
    run.report("load", 1);

    const scale = framing.output.width / info.width;
    const blob = await naming(file.name, () => this.#render(order, picture, framing, scale, opened, run));
    if (this.#core.build === "single" && usesNetworks) run.notify(SINGLE_THREAD);
    const [network] = opened.networks;
    if (network && settings.backend === "auto") {
      this.#stopIdleWork = whenIdle((idle) => this.#backends.ort.tryGpu(network, idle));
    }
    return {
      blob,
      width: framing.window.width,
      height: framing.window.height,
      model: plan.model,
      noise: plan.noise,
      backend: opened.backend.name,
      threads: this.#core.threads,
      notices: run.notices,
      timings: run.timings(),
    };
  }

  /** With no picture to ask, it assumes an opaque one without noise, enlarged by the default scale. */
  async prepare(order: Order, run: Run): Promise<undefined> {
    this.#stopIdleWork?.();
    const { settings } = order;
    run.begin("load");
    const model = await this.#resolveModel(order, run);
    const factor = settings.scale ?? defaultScale(model);
    const noise = settings.noise === "auto" ? -1 : settings.noise;
    const plan = await this.#plan(model, { factor, noise, alpha: false }, run);
    const { backend, networks } = await openPlan(this.#backends, plan, settings, run);
    run.report("load", 1);
    if (backend !== this.#backends.engine) return;
    for (const network of networks) {
      await run.breathe();
      this.#backends.engine.warmUp(network);
    }
  }

  inspect({ name, content }: PictureFile): Promise<Answer<"inspect">> {
    return naming(name, () => inspectPicture(this.#core, content));
  }

  models(): Promise<Answer<"models">> {
    return installedModels(this.#store);
  }

  diagnose(): Answer<"diagnose"> {
    const trace = this.#core.takeTrace();
    if (this.#traces) this.#core.startTrace();
    return { heapBytes: this.#core.heapBytes(), engine: this.#backends.engine.engine.statistics(), trace };
  }

  async #resolveModel({ model }: Order, run: Run): Promise<Model> {
    run.chargeTo("load");
    return typeof model === "object" ? this.#networks.fromUser(model, run) : model;
  }

  async #plan(model: Model, need: Need, run: Run): Promise<Plan> {
    return typeof model === "object" ? planUserModel(model, need) : this.#planner.plan(model, need, run);
  }

  async #render(
    { model, settings, wantsTiles }: Argument<"upscale">,
    picture: CorePicture,
    { output: whole, window }: Framing,
    scale: number,
    plan: OpenPlan,
    run: Run,
  ): Promise<Blob> {
    const size = { width: window.width, height: window.height };
    const spec = {
      passes: plan.passes,
      output: whole,
      window,
      tile: plan.tile,
      tta: settings.tta,
      wraps: settings.edges === "wrap",
      onEngine: plan.backend instanceof EngineBackend,
      nearest: model === "nearest",
    };
    run.chargeTo("encode");
    const output = new Output(this.#core, picture, {
      size,
      scale,
      format: settings.format,
      quality: settings.quality,
    });
    let job: Job | undefined;
    try {
      job = new this.#core.Job(picture, spec, output.sink);
      if (wantsTiles) job.keepPreviews();
      await runTiles(job, plan, output, size, run);
      run.begin("encode");
      const blob = await output.finish();
      run.report("encode", 1);
      for (const notice of output.notices) run.notify(notice);
      return blob;
    } finally {
      job?.delete();
      output.delete();
    }
  }
}
