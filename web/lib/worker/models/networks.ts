import { unlessAborted } from "../../api/abort.ts";
import type { CatalogueModel, CatalogueNetwork } from "../../api/catalogue.ts";
import { naming } from "../../api/errors.ts";
import type { ModelStore } from "../../api/model-store.ts";
import type { SentModel } from "../../api/protocol.ts";
import { readAsset } from "../assets.ts";
import type { LoadedNetwork } from "../backends/backend.ts";
import type { Devices } from "../backends/dispatch/devices.ts";
import type { JobContext } from "../context.ts";
import type { Core } from "../core/core.ts";
import { RecentlyUsed } from "../recently-used.ts";
import { readCheckpoint } from "./checkpoints.ts";
import { digestOf } from "./digest.ts";
import { Downloads } from "./downloads.ts";
import { inPlainForm } from "./forms.ts";
import { type Prober, readCatalogueNetwork, readUserNetwork } from "./readers.ts";

/** Memory for the graphs of two or three large catalogue networks that no job is using. */
const SPARE_BYTES = 16 * 2 ** 20;

/** Weights that a file stores as float16 double in size. */
function bytesWhenLoaded(contents: Uint8Array[]): number {
  return 2 * contents.reduce((sum, content) => sum + content.length, 0);
}

/** Loads networks, and keeps the latest. */
export class Networks {
  readonly #core: Core;
  readonly #prober: Prober;
  readonly #devices: Devices;
  readonly #downloads: Downloads;
  readonly #loaded = new RecentlyUsed<LoadedNetwork>(SPARE_BYTES, (network) =>
    network.graph?.[Symbol.dispose](),
  );
  /** The digests of the files that callers have sent, by their ids: those of the last job that had any. */
  #digests = new Map<string, string>();
  /** What the running job has asked for, which loading the next of its chain must not free. */
  #inUse: { key: string }[] = [];

  constructor(core: Core, prober: Prober, devices: Devices, store: ModelStore) {
    this.#devices = devices;
    this.#core = core;
    this.#prober = prober;
    this.#downloads = new Downloads(store);
  }

  /** From now on, earlier jobs' networks may be freed. */
  startJob(own: SentModel[]): void {
    if (own.length > 0)
      this.#digests = new Map([...this.#digests].filter(([id]) => own.some((model) => model.id === id)));
    this.#inUse = own.map((model) => ({ key: this.#keyOf(model) }));
  }

  /** Each of the wanted networks, loaded. */
  async fromCatalogue(
    model: CatalogueModel,
    wanted: CatalogueNetwork[],
    context: JobContext,
  ): Promise<Map<CatalogueNetwork, LoadedNetwork>> {
    const entries = [...new Set(wanted)].map((network) => ({
      network,
      key: [...network.files.map((file) => file.sha256 ?? file.path), network.mixedShare ?? []]
        .flat()
        .join("+"),
    }));
    this.#inUse.push(...entries);
    const missing = entries.filter(({ key }) => !this.#loaded.get(key));
    if (missing.length > 0) {
      this.#loaded.trim(this.#inUse);
      const files = missing.flatMap(({ network }) => network.files);
      const contents = model.embedded
        ? await unlessAborted(Promise.all(files.map((file) => readAsset(file.path))), context.signal)
        : await this.#downloads.read(files, context.signal, (fraction) => context.report("load", fraction));
      for (const { network, key } of missing) {
        const own = contents.splice(0, network.files.length);
        const parsed = await naming(network.files[0]!.path, () =>
          readCatalogueNetwork(this.#core, model, network, own),
        );
        this.#loaded.add(
          key,
          { key, kind: `${model.name}-${network.scale}x`, name: model.name, ...parsed },
          bytesWhenLoaded(own),
        );
      }
    }
    return new Map(entries.map(({ network, key }) => [network, this.#loaded.get(key)!]));
  }

  /** A user's model that came with files in an earlier call, if it is still loaded. */
  sentBefore(model: SentModel): LoadedNetwork | undefined {
    return this.#loaded.get(this.#keyOf(model));
  }

  #keyOf({ id, range, order }: SentModel): string {
    return [this.#digests.get(id), range, order].join();
  }

  /** The model must have its files, unless `sentBefore` finds it. */
  async fromUser(model: SentModel, context: JobContext): Promise<LoadedNetwork> {
    const { id, name, files, range, order } = model;
    const contents: Uint8Array[] = Object.values(files ?? {});
    if (files) this.#digests.set(id, contents.map(digestOf).join("+"));
    this.#inUse.push({ key: this.#keyOf(model) });
    const kept = this.sentBefore(model);
    if (kept) return { ...kept, name };
    const key = this.#digests.get(id)!;
    this.#loaded.trim(this.#inUse);
    const network = await naming(name, async () => {
      if ("checkpoint" in files!) {
        const read = await readCheckpoint(this.#core, files.checkpoint, model);
        return { ...read, key: this.#keyOf(model), kind: key, name };
      }
      const read = {
        ...(await readUserNetwork(this.#core, this.#prober, files!, context)),
        key,
        kind: key,
        name,
      };
      try {
        const runner = await this.#devices.openOnCpu(read, context);
        return await inPlainForm(this.#core, read, runner, { range, order });
      } catch (error) {
        read.graph?.[Symbol.dispose]();
        throw error;
      }
    });
    return this.#loaded.add(this.#keyOf(model), network, bytesWhenLoaded(contents));
  }
}
