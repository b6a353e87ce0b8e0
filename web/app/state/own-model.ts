/** The models that the user has brought. */

import { signal } from "@preact/signals";
import type { ModelTraits, UserModel } from "kakudai";
import { copyOf } from "./files.ts";
import { discard, keep, type OwnModel, onChangedElsewhere, readKept } from "./own-model-store.ts";
import { change } from "./settings.ts";
import { offerUndo } from "./undo.ts";

export const ownModels = signal<OwnModel[]>([]);
/** With the files that were last given. */
export const ownModelProblem = signal<"incomplete" | "notKept">();

const CHECKPOINT_ENDINGS = [".pth", ".pt", ".ckpt", ".safetensors"];
export const MODEL_ENDINGS = [...CHECKPOINT_ENDINGS, ".onnx", ".param", ".bin"];

const endsIn = (endings: string[]) => (file: File) =>
  endings.some((end) => file.name.toLowerCase().endsWith(end));
const isCheckpoint = endsIn(CHECKPOINT_ENDINGS);
export const isModelFile = endsIn(MODEL_ENDINGS);
export const nameOf = ({ files }: OwnModel) => files[0]!.name;

export function asOption(own: OwnModel): UserModel & Pick<OwnModel, "id"> {
  const [first, bin] = own.files;
  const { range, order } = own.traits;
  // The id makes two files of one name give different options. Equal traits must give equal ones.
  return {
    id: own.id,
    name: nameOf(own),
    ...(range && { range }),
    ...(order === "bgr" && { order }),
    ...(bin ? { param: first!, bin } : isCheckpoint(first!) ? { checkpoint: first! } : { onnx: first! }),
  };
}

const find = (id: string) => ownModels.value.find((own) => own.id === id);

function show(model: OwnModel): void {
  ownModels.value = find(model.id)
    ? ownModels.value.map((own) => (own.id === model.id ? model : own))
    : [...ownModels.value, model];
}

function hide(model: OwnModel): void {
  ownModels.value = ownModels.value.filter(({ id }) => id !== model.id);
  offerUndo({ what: { model: nameOf(model) }, isUndone: () => !!find(model.id), undo: () => put(model) });
}

/** Shows what storage holds, now and whenever another tab changes it. */
export async function followOwnModels(): Promise<void> {
  onChangedElsewhere(async (id) => {
    const [[stored], known] = [await readKept(id), find(id)];
    if (stored) show(stored);
    else if (known) hide(known);
  });
  const kept = await readKept();
  ownModels.value = [...kept.filter(({ id }) => !find(id)), ...ownModels.value];
}

async function put(model: OwnModel): Promise<void> {
  show(model);
  if (!(await keep(model))) ownModelProblem.value = "notKept";
}

/** A lone .param and a lone .bin belong together, whatever their names. */
function groupFiles(files: File[]): File[][] {
  const [whole, params, bins] = [[...CHECKPOINT_ENDINGS, ".onnx"], [".param"], [".bin"]].map((endings) =>
    files.filter(endsIn(endings)),
  );
  const stemOf = ({ name }: File) => name.replace(/\.\w+$/, "");
  const pairs = params!.flatMap((param) => {
    const bin =
      params!.length === 1 && bins!.length === 1
        ? bins![0]
        : bins!.find((file) => stemOf(file) === stemOf(param));
    return bin ? [[param, bin]] : [];
  });
  return [...whole!.map((file) => [file]), ...pairs];
}

export async function addOwnModels(given: File[], isForVideo: boolean): Promise<void> {
  const groups = groupFiles(given);
  ownModelProblem.value = groups.flat().length < given.length ? "incomplete" : undefined;
  const stored = groups.map(async (files) => {
    const id =
      `own-${encodeURIComponent(files.map(({ name, size, lastModified }) => [name, size, lastModified]).join())}` as const;
    show(find(id) ?? { id, files, traits: {} });
    change(isForVideo ? { videoModel: id } : { model: id });
    const copies = await Promise.all(files.map(copyOf));
    // It may have been changed or removed meanwhile.
    const model = find(id);
    if (model) await put({ ...model, files: copies });
  });
  await Promise.all(stored);
}

export function changeTraits(model: OwnModel, changes: ModelTraits): Promise<void> {
  return put({ ...model, traits: { ...model.traits, ...changes } });
}

export function removeOwnModel(model: OwnModel): void {
  hide(model);
  ownModelProblem.value = undefined;
  void discard(model);
}
