#include "bindings/glue.h"
#include "gpu/tile_run.h"

namespace kakudai::bindings {

namespace {

EMSCRIPTEN_DECLARE_VAL_TYPE(KernelArray);
EMSCRIPTEN_DECLARE_VAL_TYPE(ProgramObject);

ProgramObject nextProgram(gpu::TileRun& run, double dispatchWork) {
  const gpu::Program program = run.next(dispatchWork);
  ProgramObject result(val::object());
  result.set("upload", copyOut(ByteView(program.upload)));
  result.set("dispatches", val::array(program.dispatches));
  result.set("downloadFloats", program.downloadFloats);
  return result;
}

}  // namespace

EMSCRIPTEN_BINDINGS(gpu) {
  using namespace gpu;
  emscripten::register_type<KernelArray>("GpuKernel[]");
  emscripten::register_type<ProgramObject>(
      "{ upload: Uint8Array<ArrayBuffer>, dispatches: GpuDispatch[], downloadFloats: number }");
  value_object<Kernel>("GpuKernel")
      .field("name", &Kernel::name)
      .field("kind", &Kernel::kind)
      .field("taps", &Kernel::taps)
      .field("stride", &Kernel::stride)
      .field("slices", &Kernel::slices)
      .field("padding", &Kernel::padding)
      .field("isPadded", &Kernel::isPadded)
      .field("scales", &Kernel::scales);
  value_object<Dispatch>("GpuDispatch")
      .field("kernel", &Dispatch::kernel)
      .field("step", &Dispatch::step)
      .field("section", &Dispatch::section)
      .field("call", &Dispatch::call)
      .field("extent", &Dispatch::extent)
      .field("slices", &Dispatch::slices)
      .field("images", &Dispatch::images)
      .field("work", &Dispatch::work);
  value_object<Capacity>("GpuCapacity")
      .field("arena", &Capacity::arena)
      .field("strips", &Capacity::strips)
      .field("upload", &Capacity::upload)
      .field("download", &Capacity::download)
      .field("scratch", &Capacity::scratch);
  value_object<Allowance>("GpuAllowance")
      .field("capacity", &Allowance::capacity)
      .field("valueBytes", &Allowance::valueBytes)
      .field("float16Sections", &Allowance::float16Sections)
      .field("winogradSections", &Allowance::winogradSections)
      .field("haloOwner", &Allowance::haloOwner);
  class_<StripRing>("GpuStripRing").constructor<int>();
  class_<LoweredNetwork>("GpuNetwork")
      .constructor(+[](const std::shared_ptr<Network>& network, bool wantsHalfWeights) {
        return std::make_unique<LoweredNetwork>(network, wantsHalfWeights);
      })
      .function("hasHalfWeights", &LoweredNetwork::hasHalfWeights)
      .function(
          "kernels",
          +[](const LoweredNetwork& network) { return KernelArray(val::array(network.kernels())); })
      .function(
          "takeNumbers", +[](LoweredNetwork& network) { return copyOut(network.takeNumbers()); })
      .function("canRun(inference, allowance)", &TileRun::canRun);
  class_<TileRun>("GpuTileRun")
      .constructor(+[](const LoweredNetwork& network, Inference& inference, StripRing& ring,
                       const Allowance& allowance) {
        return std::make_unique<TileRun>(network, inference, ring, allowance);
      })
      .function("progress", &TileRun::progress)
      .function("next(dispatchWork)", &nextProgram)
      .function(
          "accept(download)",
          +[](TileRun& run, const FloatsIn& download) { return run.accept(copyIn(download), workers()); });
}

}  // namespace kakudai::bindings
