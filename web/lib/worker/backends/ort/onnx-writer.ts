/** Writes a graph as an ONNX file, in a module that is fetched on demand like ONNX Runtime itself. */

import type { Network } from "../../core/core.ts";
import { startModule } from "../../core/modules.ts";

/** As in wasm/graph/writer/onnx_writer.h. */
interface OnnxOptions {
  frozenGates: boolean;
  float16: boolean;
}

/** As wasm/bindings/on_demand/onnx_writer_module.cpp binds it. It is collected with its module's instance. */
interface OnnxWriter {
  add(node: Uint8Array): void;
  write(options: OnnxOptions): Uint8Array<ArrayBuffer>;
}

export async function writeOnnx(graph: Network, options: OnnxOptions): Promise<Uint8Array<ArrayBuffer>> {
  const module = await startModule<{ OnnxWriter: new () => OnnxWriter }>("onnx-writer");
  const writer = new module.OnnxWriter();
  for (let index = 0; index < graph.nodeCount(); index++) writer.add(graph.node(index));
  return writer.write(options);
}
