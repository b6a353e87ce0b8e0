/** A file that runs as it is gets the tensors that it asks for. Graphs have all this in their layers. */

import type { Geometry, PictureForm } from "../../core/core.ts";
import type { Planes } from "../planes.ts";

function remade(shape: Omit<Planes, "values">, valueAt: (channel: number, pixel: number) => number): Planes {
  const area = shape.width * shape.height;
  const values = new Float32Array(shape.channels * area);
  for (let channel = 0; channel < shape.channels; channel++) {
    for (let pixel = 0; pixel < area; pixel++) values[channel * area + pixel] = valueAt(channel, pixel);
  }
  return { ...shape, values };
}

const at = ({ values, width, height }: Planes, channel: number, pixel: number) =>
  values[channel * width * height + pixel]!;

export function toChannelsLast(planes: Planes): Float32Array {
  const { channels, values } = planes;
  return values.map((_, index) => at(planes, index % channels, Math.floor(index / channels)));
}

export function fromChannelsLast(tensor: Planes): Planes {
  return remade(tensor, (channel, pixel) => tensor.values[pixel * tensor.channels + channel]!);
}

export function withOpaqueAlpha(planes: Planes, white: number): Planes {
  return remade({ ...planes, channels: 4 }, (channel, pixel) =>
    channel < 3 ? at(planes, channel, pixel) : white,
  );
}

export function withoutAlpha(planes: Planes): Planes {
  return { ...planes, channels: 3, values: planes.values.subarray(0, 3 * planes.width * planes.height) };
}

export function toForm(input: Planes, { inputRange, bgr }: PictureForm): Planes {
  return remade(
    input,
    (channel, pixel) => inputRange * at(input, bgr ? input.channels - 1 - channel : channel, pixel),
  );
}

export function fromForm(
  output: Planes,
  input: Planes,
  form: PictureForm,
  { scale, context, margin }: Geometry,
): Planes {
  const crop = context - margin;
  const sourceOf = (pixel: number) =>
    (Math.floor(pixel / output.width / scale) + crop) * input.width +
    Math.floor((pixel % output.width) / scale) +
    crop;
  return remade(output, (channel, pixel) => {
    const value = at(output, form.bgr ? output.channels - 1 - channel : channel, pixel) / form.outputRange;
    return form.addsInput ? value + at(input, channel, sourceOf(pixel)) : value;
  });
}
