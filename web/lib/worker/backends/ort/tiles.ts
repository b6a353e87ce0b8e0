import { KakudaiError } from "../../../api/errors.ts";
import type { UnstableOptions } from "../../../api/types.ts";
import type { Core, Geometry, Inference } from "../../core/core.ts";
import { blended, inputSize, type LoadedNetwork } from "../backend.ts";
import type { Planes } from "../planes.ts";
import { fromForm, toForm } from "./conversions.ts";
import type { OrtSession } from "./session.ts";

export type Shapes = NonNullable<UnstableOptions["shapes"]>;

/** What an automatic static tile delivers. With its context, it is swin_unet's usual tile of 256. */
const STATIC_SIDE = 240;

/** How a network's tiles are cut: all of one size for static shapes, else as each picture needs. */
export function tileGeometry(core: Core, network: LoadedNetwork, tile: number, shapes: Shapes): Geometry {
  let { geometry } = network;
  if (geometry.stopsAtEdges) {
    const { width, height } = core.describeOnnx(network.onnx!);
    geometry = { ...blended(geometry), fixed: { width: width || height, height: height || width } };
  }
  if (shapes === "dynamic") return geometry;
  // A tile of a fixed size cannot end where the picture does.
  return { ...geometry, padsItself: false, fixed: inputSize(geometry, tile || STATIC_SIDE) };
}

/** An inference's output. It fails rather than give one that would paste wrongly. */
export async function runTile(
  session: OrtSession,
  { name, geometry, onnx, form: statedForm }: LoadedNetwork,
  inference: Inference,
): Promise<Planes> {
  const { channels } = geometry;
  const size = inference.size();
  const form = onnx && statedForm;
  const input = { channels, ...size, values: inference.input() };
  const output = await session.run(form ? toForm(input, form) : input, inference.gates(), form?.inputRange);
  const expected = (side: number) => (side - 2 * (geometry.context - geometry.margin)) * geometry.scale;
  if (
    output.channels !== channels ||
    output.width !== expected(size.width) ||
    output.height !== expected(size.height)
  ) {
    const turned = `turned a tile of ${size.width}×${size.height} into ${output.width}×${output.height}`;
    throw new KakudaiError("unsupported-model", `The model ${name} ${turned}, which does not fit its scale.`);
  }
  return form ? fromForm(output, input, form, geometry) : output;
}
