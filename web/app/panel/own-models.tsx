import { modelTraits } from "kakudai";
import { FileButton } from "../file-button.tsx";
import { IconButton } from "../icon.tsx";
import { isVideoSelected, ownModelInUse } from "../state/choices.ts";
import {
  addOwnModels,
  changeTraits,
  MODEL_ENDINGS,
  nameOf,
  ownModels,
  removeOwnModel,
} from "../state/own-model.ts";
import type { OwnModel } from "../state/own-model-store.ts";
import { text } from "../text/text.ts";
import { Select } from "./controls.tsx";

function Traits({ model }: { model: OwnModel }) {
  const ranges = modelTraits.range.choices.map((value) => ({ value, label: `0–${value}` }));
  return (
    <>
      <Select<0 | 1 | 255>
        label={text.ownModel.range}
        value={model.traits.range ?? 0}
        choices={[{ value: 0, label: text.values.tile.auto }, ...ranges]}
        onPick={(range) => changeTraits(model, { range: range || undefined })}
      />
      <Select
        label={text.ownModel.order}
        value={model.traits.order ?? "rgb"}
        choices={modelTraits.order.choices.map((value) => ({ value, label: value.toUpperCase() }))}
        onPick={(order) => changeTraits(model, { order })}
      />
    </>
  );
}

export function OwnModelSettings() {
  return (
    <>
      {ownModelInUse.value && <Traits model={ownModelInUse.value} />}
      <div class="own-models">
        <FileButton
          label={text.ownModel.load}
          icon="plus"
          accept={MODEL_ENDINGS.join()}
          onFiles={(files) => addOwnModels(files, isVideoSelected.value)}
        />
        <p class="hint">{text.ownModel.hint}</p>
        {ownModels.value.map((model) => (
          <div key={model.id} class="own-model">
            <bdi>{nameOf(model)}</bdi>
            <IconButton
              icon="close"
              label={text.queue.remove(nameOf(model))}
              onClick={() => removeOwnModel(model)}
              once
            />
          </div>
        ))}
      </div>
    </>
  );
}
