/** One run: shares the budget between the models, and sizes each one's picture to the device. */

import type { Size } from "kakudai";
import { Budget } from "./budget.ts";
import { LimitedUpscaler, OutOfTime } from "./limited-upscaler.ts";
import { downloadOrt } from "./ort-file.ts";
import { drawPicture, largerSize, SMALLEST } from "./picture.ts";
import {
  BACKENDS,
  type Backend,
  type ModelResult,
  messageOf,
  NAMES,
  type Network,
  type Outcome,
  type Outcomes,
} from "./results.ts";
import type { Survey } from "./survey.ts";
import { type Trial, timeJobs } from "./time-jobs.ts";

/** One job on each back end takes at most this long in all. A larger picture would tell little more. */
const ROUND_MILLISECONDS = 1500;
/** What a size costs, in jobs on each back end: the warm-up, a timed one, and room for more. */
const JOBS_PER_SIZE = 3;
/** One back end gets at most this part of the budget for a picture. */
const MOST_OF_BUDGET = 1 / 3;

export interface Plan {
  networks: Network[];
  obstacles: Survey["obstacles"];
  seconds: number;
  stop: AbortSignal;
  onActivity(activity: string): void;
  /** A later result for the same model replaces the earlier one. */
  onResult(result: ModelResult): void;
}

const skipped = (reason: string): Outcome => ({ kind: "skipped", reason });
const OUT_OF_TIME = skipped("The time ran out.");

const timeOf = (outcome: Outcome) => (outcome.kind === "timed" ? outcome.milliseconds : 0);

export class Run {
  readonly #plan: Plan;
  readonly #budget: Budget;
  readonly #upscaler: LimitedUpscaler;
  readonly #obstacles: Survey["obstacles"];

  constructor(plan: Plan) {
    this.#plan = plan;
    this.#budget = new Budget(1000 * plan.seconds);
    this.#upscaler = new LimitedUpscaler(plan.stop);
    this.#obstacles = { ...plan.obstacles };
  }

  /** Rejects if it is stopped. */
  async measureAll(): Promise<void> {
    const { networks } = this.#plan;
    try {
      this.#obstacles["ort-webgpu"] ??= await this.#startOrt();
      for (const [index, network] of networks.entries())
        await this.#measure(network, this.#budget.left / (networks.length - index));
    } finally {
      this.#upscaler.close();
    }
  }

  /** Apart from the models, so that the first one's share does not pay for it. Gives what stands in its way. */
  async #startOrt(): Promise<string | undefined> {
    const { stop, onActivity } = this.#plan;
    const options = { model: "lite", backend: "ort-webgpu" } as const;
    // In coarse steps, as a screen reader says each.
    const onBytes = (count: number) =>
      onActivity(`Downloading ONNX Runtime, ${5 * Math.floor(count / 5e6)} MB so far`);
    try {
      onBytes(0);
      await this.#budget.excluding(() => downloadOrt(stop, onBytes));
      onActivity("Starting ONNX Runtime");
      await this.#upscaler.use((upscaler) => upscaler.prepare(options), this.#limitFor("ort-webgpu"));
    } catch (error) {
      stop.throwIfAborted();
      return error instanceof OutOfTime
        ? "The time ran out while it started."
        : `It could not be loaded (${messageOf(error)}).`;
    }
  }

  /** A GPU that is slow or hangs must leave time for the CPU's figures of the other models. */
  #limitFor(backend: Backend): number {
    const { left, total } = this.#budget;
    return Math.min(backend === "engine" ? left : left / 2, MOST_OF_BUDGET * total);
  }

  /** Gives nothing where the model is ready. */
  async #load({ model, noise }: Network): Promise<Outcome | undefined> {
    if (this.#budget.left === 0) return OUT_OF_TIME;
    this.#plan.onActivity(`Loading ${model}`);
    try {
      await this.#budget.excluding((resume) =>
        this.#upscaler.use((upscaler) =>
          upscaler.prepare({
            model,
            noise,
            backend: "engine",
            onProgress: ({ stage, fraction }) => stage === "load" && fraction === 1 && resume(),
          }),
        ),
      );
    } catch (error) {
      return this.#outcomeOf(error);
    }
  }

  /** Starts with the smallest picture, and goes on to larger ones while `share` milliseconds allow it. */
  async #measure({ model, noise }: Network, share: number): Promise<void> {
    const keptForOthers = this.#budget.left - share;
    const failure = await this.#load({ model, noise });
    let result: ModelResult = { model, noise, outcomes: {} };
    for (const backend of BACKENDS) {
      const obstacle = this.#obstacles[backend];
      result.outcomes[backend] = obstacle ? skipped(obstacle) : failure;
    }
    this.#plan.onResult(result);

    let size: Size | undefined = failure ? undefined : SMALLEST;
    while (size) {
      const outcomes = await this.#timeSize(result, size);
      const isCutShort = outcomes.engine?.kind !== "timed" || Object.values(outcomes).includes(OUT_OF_TIME);
      if (result.size && isCutShort) {
        // The times must be for one picture, so the smaller one's stay. A fault counts at any size.
        const faults = Object.entries(outcomes).filter(([, { kind }]) => !/^(timed|skipped)$/.test(kind));
        this.#plan.onResult({ ...result, outcomes: { ...result.outcomes, ...Object.fromEntries(faults) } });
        return;
      }
      const hasTimes = outcomes.engine?.kind === "timed";
      result = {
        ...result,
        size: hasTimes ? size : undefined,
        outcomes: { ...result.outcomes, ...outcomes },
      };
      this.#plan.onResult(result);
      if (!hasTimes) return;

      const round = Object.values(outcomes).reduce((sum, outcome) => sum + timeOf(outcome), 0);
      const affordable = Math.min(ROUND_MILLISECONDS, (this.#budget.left - keptForOthers) / JOBS_PER_SIZE);
      size = largerSize(size, affordable / round, model);
    }
  }

  /** On the back ends that have been right so far. */
  async #timeSize({ model, noise, outcomes: earlier }: ModelResult, size: Size): Promise<Outcomes> {
    const trial: Trial = { model, noise, picture: drawPicture(size) };
    const outcomes: Outcomes = {};
    for (const backend of BACKENDS) {
      if (earlier[backend] && earlier[backend].kind !== "timed") continue;
      const { engine } = outcomes;
      if (engine && engine.kind !== "timed") {
        outcomes[backend] =
          engine === OUT_OF_TIME ? engine : skipped("The CPU gave no result to compare with.");
        continue;
      }
      outcomes[backend] = await this.#time(trial, backend);
      // It would use up the other models' time too.
      if (outcomes[backend] === OUT_OF_TIME && backend !== "engine" && size === SMALLEST)
        this.#obstacles[backend] = `The time ran out for it with ${model}.`;
    }
    return outcomes;
  }

  #time(trial: Trial, backend: Backend): Promise<Outcome> {
    const { width, height } = trial.picture;
    this.#plan.onActivity(`Timing ${trial.model} on ${NAMES[backend]}, ${width}×${height}`);
    return this.#upscaler
      .use((upscaler) => timeJobs(upscaler, trial, backend), this.#limitFor(backend))
      .catch((error) => this.#outcomeOf(error));
  }

  #outcomeOf(error: unknown): Outcome {
    this.#plan.stop.throwIfAborted();
    return error instanceof OutOfTime ? OUT_OF_TIME : { kind: "failed", reason: messageOf(error) };
  }
}
