import kernels from "kakudai:shaders";
import halfMaps from "./variants/maps_float16.wgsl";
import fullMaps from "./variants/maps_float32.wgsl";
import halfProducts from "./variants/products_float16.wgsl";
import fullProducts from "./variants/products_float32.wgsl";
import broadcastWeights from "./variants/weights_broadcast.wgsl";
import loadedWeights from "./variants/weights_loaded.wgsl";

/** What takes other types or features, which no pipeline constant can choose. */
export interface ShaderVariant {
  float16Maps: boolean;
  float16Products: boolean;
  subgroups: boolean;
}

/** WGSL has no imports, so all kernels are one module for each variant. */
export function shaderSource({ float16Maps, float16Products, subgroups }: ShaderVariant): string {
  return [
    float16Maps || float16Products ? "enable f16;" : "",
    subgroups ? "enable subgroups;" : "",
    float16Maps ? halfMaps : fullMaps,
    float16Products ? halfProducts : fullProducts,
    subgroups ? broadcastWeights : loadedWeights,
    kernels,
  ].join("\n");
}
