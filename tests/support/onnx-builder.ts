// Writes ONNX files with the format's own schema, so they share no code with the product's reader and writer.
import { setFloat16 } from "@petamoriken/float16";
import schema from "onnx-proto";

const { ModelProto, TensorProto, AttributeProto } = schema.onnx;
const { FLOAT, FLOAT16, INT64 } = TensorProto.DataType;

export const ELEMENT_TYPES = TensorProto.DataType;
export type Attributes = Record<string, number | string | number[] | { graph: schema.onnx.IGraphProto }>;

export interface Ports {
  input?: string;
  output?: string;
  /** A name leaves a dimension open. */
  dims?: (number | string)[];
  float16?: boolean;
  opset?: number;
}

const REAL_ATTRIBUTES = ["alpha", "epsilon"];

function toAttribute([name, value]: [string, Attributes[string]]): schema.onnx.IAttributeProto {
  const types = AttributeProto.AttributeType;
  if (typeof value === "string") return { name, type: types.STRING, s: Buffer.from(value) };
  if (Array.isArray(value)) return { name, type: types.INTS, ints: value };
  if (typeof value === "object") return { name, type: types.GRAPH, g: value.graph };
  return REAL_ATTRIBUTES.includes(name)
    ? { name, type: types.FLOAT, f: value }
    : { name, type: types.INT, i: value };
}

function toHalves(values: number[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(2 * values.length));
  for (const [index, value] of values.entries()) setFloat16(view, 2 * index, value, true);
  return new Uint8Array(view.buffer);
}

export class OnnxBuilder {
  readonly graph = {
    name: "test",
    node: [] as schema.onnx.INodeProto[],
    initializer: [] as schema.onnx.ITensorProto[],
  };
  readonly #float16: boolean;
  readonly #prefix: string;
  #names = 0;
  #seed = 1;

  constructor(float16 = false, prefix = "") {
    this.#prefix = prefix;
    this.#float16 = float16;
  }

  /** Adds a node, and gives the name of its output. */
  op(opType: string, input: string[], attributes: Attributes = {}): string {
    const output = `${this.#prefix}t${this.#names++}`;
    this.graph.node.push({
      opType,
      input,
      output: [output],
      attribute: Object.entries(attributes).map(toAttribute),
    });
    return output;
  }

  /** Adds a Split of the channels, and gives the names of its outputs. */
  split(value: string, sizes: number[]): string[] {
    const first = this.op("Split", [value, this.integers(sizes)], { axis: 1 });
    const outputs = sizes.map((_, index) => `${first}.${index}`);
    this.graph.node.at(-1)!.output = outputs;
    return outputs;
  }

  /** In the type that the network computes in. */
  reals(values: number[], dims = [values.length]): string {
    return this.#float16 ? this.#tensor(FLOAT16, dims, toHalves(values)) : this.floats(values, dims);
  }

  floats(values: number[], dims = [values.length]): string {
    return this.#tensor(FLOAT, dims, new Uint8Array(Float32Array.from(values).buffer));
  }

  integers(values: number[], dims = [values.length]): string {
    return this.#tensor(INT64, dims, new Uint8Array(BigInt64Array.from(values, BigInt).buffer));
  }

  /** Seeded weights from -`size` to `size`. */
  random(dims: number[], size: number): string {
    const next = () => {
      this.#seed = (this.#seed * 48271) % 2147483647;
      return size * ((2 * this.#seed) / 2147483647 - 1);
    };
    return this.reals(Array.from({ length: dims.reduce((a, b) => a * b) }, next), dims);
  }

  /** A convolution with random weights that keep its values about as large as its inputs. */
  convolve(
    value: string,
    inputs: number,
    outputs: number,
    kernel: number,
    attributes: Attributes = {},
  ): string {
    const weights = this.random([outputs, inputs, kernel, kernel], Math.sqrt(3 / inputs) / kernel);
    return this.op("Conv", [value, weights, this.random([outputs], 0.05)], attributes);
  }

  enlarge(value: string, scale: number): string {
    return this.op("Resize", [value, "", this.floats([1, 1, scale, scale])], {
      coordinate_transformation_mode: "asymmetric",
      nearest_mode: "floor",
    });
  }

  crop(value: string, pixels: number): string {
    const lists = [
      [pixels, pixels],
      [-pixels, -pixels],
      [2, 3],
    ];
    return this.op("Slice", [value, ...lists.map((list) => this.integers(list))]);
  }

  #tensor(dataType: number, dims: number[], rawData: Uint8Array): string {
    const name = `${this.#prefix}w${this.#names++}`;
    this.graph.initializer.push({ name, dataType, dims, rawData });
    return name;
  }
}

/** The file of a network whose output `build` makes from its input. */
export function onnxFile(
  build: (net: OnnxBuilder, input: string) => string,
  ports: Ports = {},
): Uint8Array<ArrayBuffer> {
  const {
    input = "x",
    output = "y",
    dims = ["batch", 3, "height", "width"],
    float16 = false,
    opset = 17,
  } = ports;
  const net = new OnnxBuilder(float16);
  net.graph.node.push({ opType: "Identity", input: [build(net, input)], output: [output] });
  const elemType = float16 ? FLOAT16 : FLOAT;
  const dim = dims.map((size) => (typeof size === "string" ? { dimParam: size } : { dimValue: size }));
  const graph = {
    ...net.graph,
    input: [{ name: input, type: { tensorType: { elemType, shape: { dim } } } }],
    output: [{ name: output, type: { tensorType: { elemType } } }],
  };
  return new Uint8Array(
    ModelProto.encode({ irVersion: 8, opsetImport: [{ version: opset }], graph }).finish(),
  );
}
