/** The models that the user has brought. */

import { signal } from "@preact/signals";
import type { ModelTraits, UserModel } from "kakudai";
import { discard, keep, type OwnModel, readKept } from "./own-model-store.ts";
import { change } from "./settings.ts";

export const ownModels = signal<OwnModel[]>([]);
/** With the files that were last given. */
export const ownModelProblem = signal<"incomplete" | "notKept">();

export const isModelFile = ({ name }: File) => /\.(onnx|param|bin)$/i.test(name);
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
    ...(bin ? { param: first!, bin } : { onnx: first! }),
  };
}

export async function restoreOwnModels(): Promise<void> {
  const kept = await readKept();
  ownModels.value = [
    ...kept.filter(({ id }) => !ownModels.value.some((own) => own.id === id)),
    ...ownModels.value,
  ];
}

async function put(model: OwnModel): Promise<void> {
  const isKnown = ownModels.value.some(({ id }) => id === model.id);
  ownModels.value = isKnown
    ? ownModels.value.map((own) => (own.id === model.id ? model : own))
    : [...ownModels.value, model];
  if (!(await keep(model))) ownModelProblem.value = "notKept";
}

/** A lone .param and a lone .bin belong together, whatever their names. */
function groupFiles(files: File[]): File[][] {
  const [onnx, params, bins] = ["onnx", "param", "bin"].map((end) =>
    files.filter(({ name }) => name.toLowerCase().endsWith(`.${end}`)),
  );
  const stemOf = ({ name }: File) => name.replace(/\.\w+$/, "");
  const pairs = params!.flatMap((param) => {
    const bin =
      params!.length === 1 && bins!.length === 1
        ? bins![0]
        : bins!.find((file) => stemOf(file) === stemOf(param));
    return bin ? [[param, bin]] : [];
  });
  return [...onnx!.map((file) => [file]), ...pairs];
}

export async function addOwnModels(given: File[]): Promise<void> {
  const groups = groupFiles(given);
  ownModelProblem.value = groups.flat().length < given.length ? "incomplete" : undefined;
  const stored = groups.map((files) => {
    const id =
      `own-${encodeURIComponent(files.map(({ name, size, lastModified }) => [name, size, lastModified]).join())}` as const;
    const putting = put(ownModels.value.find((own) => own.id === id) ?? { id, files, traits: {} });
    change({ model: id });
    return putting;
  });
  await Promise.all(stored);
}

export function changeTraits(model: OwnModel, changes: ModelTraits): Promise<void> {
  return put({ ...model, traits: { ...model.traits, ...changes } });
}

export function removeOwnModel(model: OwnModel): Promise<void> {
  ownModels.value = ownModels.value.filter(({ id }) => id !== model.id);
  ownModelProblem.value = undefined;
  return discard(model);
}
