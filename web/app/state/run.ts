/** The real job: the pictures that lack a result, one after another. */

import { batch, computed, effect, signal } from "@preact/signals";
import { fitsImage } from "../viewer/limits.ts";
import { TileCanvas } from "../viewer/tile-canvas.ts";
import { type JobOptions, options, optionsKey, sizeProblem } from "./choices.ts";
import { device, getUpscaler, refreshModels } from "./device.ts";
import { keepAwakeAndOpen } from "./guard.ts";
import type { Item } from "./item.ts";
import { askForPersistence } from "./keeping.ts";
import { make, makeVideo } from "./making.ts";
import { pathOf, pickedSides } from "./offers.ts";
import { reporter, status } from "./progress.ts";
import { addResult, items, selected } from "./queue.ts";
import { caughtUp, removeRecords } from "./record-store.ts";
import { isMadeWith, keys, newId, type Result } from "./records.ts";
import { saveToFolder } from "./saving.ts";
import { estimate, recordSpeed, speedKey } from "./speed.ts";

interface Run {
  cancelled: AbortController;
  /** As they were at the click. */
  options: JobOptions;
  key: string;
  /** The last is being worked on. */
  tried: Item[];
}

const running = signal<Run>();

export const isRunning = computed(() => running.value !== undefined);
export const working = computed(() => running.value?.tried.at(-1));

/** The latest job's tiles, until its file has taken their place. */
export const tiles = signal<{ item: Item; canvas: TileCanvas; resultId?: string }>();
export const clickToPicture = signal<{ resultId: string; milliseconds: number }>();

/** A video has settings of its own. They are known only once it is read, and cannot be changed during a run. */
const keyIn = (item: Item, key: string) => (item.videoJob.value ? item.key.value : key);
const lacks = (item: Item, key: string) => !item.resultFor(keyIn(item, key));

/** What "Upscale" would take. */
export const pending = computed(() => items.value.filter((item) => lacks(item, optionsKey.value)));

/** Those that are added during a run are among them. */
export const waiting = computed(() => {
  const run = running.value;
  const tried = new Set(run?.tried);
  return new Set(run ? items.value.filter((item) => !tried.has(item) && lacks(item, run.key)) : []);
});

/** Every readable picture has a result for the present settings. */
export const isFinished = computed(
  () => pending.value.length < items.value.length && pending.value.every((item) => item.isUnreadable.value),
);

export const canRun = computed(
  () =>
    isFinished.value ||
    pending.value.some(({ reading }) => !reading.value || !sizeProblem(reading.value.info)),
);

export const estimateFor = (some: Iterable<Item>) =>
  estimate([...some].flatMap((item) => item.reading.value ?? []));

const rest = computed(() => ({ count: waiting.value.size, milliseconds: estimateFor(waiting.value) ?? 0 }));

const nextPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

export function dropTiles(): void {
  tiles.value?.canvas.release();
  tiles.value = undefined;
}

async function markPainted(resultId: string, drawn: Promise<unknown>, clickTime: number): Promise<void> {
  await drawn;
  await nextPaint();
  clickToPicture.value = {
    resultId,
    milliseconds: performance.mark("kakudai:painted").startTime - clickTime,
  };
}

/** Two tabs that run the same list take turns at a picture, so that the second finds it done. */
async function alone(name: string, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  // Without a secure context or with storage blocked, there are no locks.
  const canLock = await navigator.locks?.query().catch(() => undefined);
  return canLock ? navigator.locks.request(`kakudai ${name}`, { signal }, work) : work();
}

/** Once a result is stored, its book's single pages are of no more use, nor is an equal result before it. */
async function store(item: Item, result: Result): Promise<void> {
  const equals = item.results.value.filter(
    (each) => isMadeWith(each, result.key) && each.facts.noise === result.facts.noise,
  );
  if (!(await addResult(result))) return;
  const spent = [
    ...item.pageKeys(result.key),
    ...equals.flatMap((each) => [keys.result(each), keys.saved(each)]),
  ];
  if (spent.length > 0) await removeRecords(spent);
}

async function runItem(item: Item, run: Run, start: number): Promise<void> {
  const stop = new AbortController();
  const stopWatching = effect(() => {
    if (!items.value.includes(item)) stop.abort();
  });
  run.cancelled.signal.onabort = () => stop.abort();
  stop.signal.onabort = () => item.stopInspecting();
  const canvas = new TileCanvas();
  const onProgress = reporter(run.tried.length - 1, estimateFor([item]), () => rest.value);
  batch(() => {
    dropTiles();
    item.forgive();
    tiles.value = { item, canvas };
    onProgress({ stage: "decode", fraction: 0 });
  });
  let { key } = run;
  async function makeAndStore(): Promise<void> {
    const [reading] = await Promise.all([item.inspect(), caughtUp()]);
    if (!reading || !lacks(item, run.key)) return dropTiles();
    key = keyIn(item, run.key);
    const [watching, videoJob] = [{ signal: stop.signal, onProgress }, item.videoJob.value];
    if (videoJob) dropTiles();
    const made = await (videoJob
      ? makeVideo(item.picture, { ...videoJob, ...watching }, key)
      : make(item.picture, reading, { ...run.options, ...watching, onTile: canvas.draw }, key));
    performance.mark("kakudai:result", { detail: made.facts.timings });
    if (made.facts.frames === 1 && !videoJob)
      recordSpeed(speedKey(reading.info), reading.info, made.facts.timings);
    const view = fitsImage(made.facts) ? undefined : await canvas.toBlob();
    stop.signal.throwIfAborted();
    const result: Result = {
      ...made,
      id: newId(),
      pictureId: item.picture.id,
      key,
      view,
      isSaved: false,
    };
    const keeping = batch(() => {
      if (!videoJob) tiles.value = { item, canvas, resultId: result.id };
      return store(item, result);
    });
    void markPainted(result.id, canvas.drawn, start);
    // Before the next, so that a long batch never has more than one result in memory.
    await Promise.all([keeping, saveToFolder({ result, path: pathOf(result) })]);
  }
  try {
    await alone(item.picture.id + run.key, stop.signal, makeAndStore);
  } catch (error) {
    dropTiles();
    if (!stop.signal.aborted) item.fail(error, key);
  } finally {
    stopWatching();
  }
}

export async function run(): Promise<void> {
  let start = performance.mark("kakudai:click").startTime;
  const cancelled = new AbortController();
  const begin = (): Run => ({
    cancelled,
    options: options.value,
    key: optionsKey.value,
    tried: [],
  });
  running.value = begin();
  pickedSides.value = {};
  const release = keepAwakeAndOpen();
  askForPersistence();
  // Until it is known which models there are, the settings come to lite. A failed start fails each picture.
  if (!device.value) {
    await new Promise((resolve) => {
      cancelled.signal.onabort = resolve;
      getUpscaler().then(resolve, resolve);
    });
  }
  let state = begin();
  running.value = state;

  // The viewer follows the work until the user picks a picture to look at.
  let followed = selected.value;
  for (let [item] = waiting.value; item && !state.cancelled.signal.aborted; [item] = waiting.value) {
    state = { ...state, tried: [...state.tried, item] };
    running.value = state;
    if (selected.value === followed && !item.isUnreadable.value) selected.value = followed = item;
    await runItem(item, state, start);
    start = performance.now();
  }

  release();
  batch(() => {
    running.value = undefined;
    status.value = undefined;
    // Only a viewer that shows them gives them up for the file.
    if (document.hidden || tiles.value?.item !== selected.value) dropTiles();
  });
  void refreshModels();
}

export function cancel(): void {
  running.value?.cancelled.abort();
}
