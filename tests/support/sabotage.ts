// Faults that no input can cause on purpose, made by rewriting a copy of one of the library's built files.

export interface Sabotage {
  /** Matches names in dist/lib. */
  file: RegExp;
  rewrite(source: string): string;
}

/** The function that starts a core, under its minified name. */
export const GLUE_EXPORT = /export default ([\w$]+)/;

const THREADED_GLUE = /^core-(relaxed|simd)\.js$/;

/** Once a pool thread waits for work, its table of functions is emptied, so that it traps inside its first task. */
const EMPTY_TABLE = `{
  const { Instance } = WebAssembly;
  WebAssembly.Instance = function (module, imports) {
    const instance = new Instance(module, imports);
    const table = Object.values(instance.exports).find((value) => value instanceof WebAssembly.Table);
    const now = performance.now.bind(performance);
    performance.now = () => {
      if (new Error().stack.split("wasm-function").length > 4) {
        for (let index = 0; index < table.length; index++) table.set(index, null);
      }
      return now();
    };
    return instance;
  };
}`;

/** A module that exports "f", whose one instruction is `unreachable`. */
const TRAP = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 7, 5, 1, 1, 102, 0, 0, 10, 5, 1, 3, 0, 0, 11,
];

const TRAPPING_DECODER = `export default async (options) => {
  const trap = await WebAssembly.instantiate(new Uint8Array([${TRAP}]));
  const core = await $1(options);
  core.Decoder.prototype.still = () => trap.instance.exports.f();
  return core;
}`;

const onInference = (action: string) => `{
  const port = globalThis.process?.getBuiltinModule("node:worker_threads").parentPort ?? self;
  const post = port.postMessage.bind(port);
  port.postMessage = (message, transfer) => {
    if (message.progress?.stage === "infer") { ${action} } else post(message, transfer);
  };
}`;

export const sabotages: Record<string, Sabotage> = {
  "a trap in a pool thread": { file: THREADED_GLUE, rewrite: (source) => EMPTY_TABLE + source },
  "a trap in a decoder": {
    file: THREADED_GLUE,
    rewrite: (source) => source.replace(GLUE_EXPORT, TRAPPING_DECODER),
  },
  "a worker that ends without a word": {
    file: /^worker\.js$/,
    rewrite: (source) =>
      onInference("if (globalThis.process) process.exit(); else { close(); port.postMessage = () => {}; }") +
      source,
  },
  "a worker that throws": {
    file: /^worker\.js$/,
    rewrite: (source) => onInference("queueMicrotask(() => { throw new Error('broken'); });") + source,
  },
};

export const endlessLoop: Sabotage = {
  file: /^worker\.js$/,
  rewrite: (source) => onInference("post(message); for (;;);") + source,
};

export const beforeWorker = (code: string): Sabotage => ({
  file: /^worker\.js$/,
  rewrite: (source) => `{${code}}${source}`,
});

/** Keeps the worker busy making garbage while each of its threads loads, so that collections fall into that time. */
export const collectWhileThreadsLoad = beforeWorker(`
  const { postMessage } = Worker.prototype;
  const loading = new WeakSet();
  function makeGarbage(rounds) {
    for (const end = performance.now() + 60; performance.now() < end; );
    for (let count = 0; count < 10; count++) new ArrayBuffer(2 ** 23);
    if (rounds > 1) setTimeout(makeGarbage, 0, rounds - 1);
  }
  Worker.prototype.postMessage = function (...message) {
    if (!loading.has(this)) setTimeout(makeGarbage, 0, 9);
    loading.add(this);
    postMessage.apply(this, message);
  };
`);

/** In any browser, a hardware GPU whose device does nothing and is never lost. It says when it is asked for. */
export const hardwareAdapter = beforeWorker(`
  const info = { vendor: "acme", architecture: "one", device: "", description: "", isFallbackAdapter: false };
  const device = { features: new Set(), lost: new Promise(() => {}), pushErrorScope() {}, popErrorScope: async () => null };
  const requestDevice = () => fetch("device-requested").then(() => device);
  const adapter = { info, limits: {}, features: new Set(), requestDevice };
  Object.defineProperty(navigator, "gpu", { value: { requestAdapter: async () => adapter } });
`);

/** A script under which the half minute that a download may be silent, or a decoder busy, passes in 5 seconds. */
export const SHORT_SILENCES = `{
  const wait = setTimeout;
  globalThis.setTimeout = (work, time, ...rest) => wait(work, time >= 30000 && time < 40000 ? time / 6 : time, ...rest);
}`;
