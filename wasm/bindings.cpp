// The core as JavaScript sees it; web/lib/core.ts has the same surface as types. Arrays cross by copying,
// because a view of the heap goes stale when the heap grows.

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "graph/measure.h"
#include "graph/ncnn_reader.h"
#include "graph/onnx_description.h"
#include "graph/onnx_reader.h"
#include "graph/onnx_writer.h"
#include "graph/shapes.h"
#include "image/bleed.h"
#include "image/decode.h"
#include "image/encode.h"
#include "upscale/job.h"

namespace kakudai {
namespace {

using emscripten::class_;
using emscripten::function;
using emscripten::val;
using emscripten::value_object;

// One instance of the module has one pool. It lasts until its worker is terminated.
Pool* pool = nullptr;

template <typename T>
val viewOf(std::span<T> values) {
  return val(emscripten::typed_memory_view(values.size(), values.data()));
}

template <typename Values>
val copyOut(const Values& values) {
  return viewOf(std::span(values)).template call<val>("slice");
}

template <typename T = std::uint8_t>
std::vector<T> copyIn(const val& array) {
  std::vector<T> values(array["length"].as<std::size_t>());
  viewOf(std::span(values)).template call<void>("set", array);
  return values;
}

// A job that remembers its pending request, for the engine to start on.
struct BoundJob : Job {
  using Job::Job;
  Request pending;
};

struct LoneTensor {
  Size size;
  std::vector<float> input;
  std::vector<float> gates;
  std::vector<float> output;
};

JobSpec toSpec(const val& given) {
  JobSpec spec;
  for (const val& pass : given["passes"]) {
    const val alpha = pass["alphaNetwork"];
    spec.passes.push_back({pass["geometry"].as<Geometry>(), pass["colourNetwork"].as<int>(),
                           alpha.isUndefined() ? std::nullopt : std::optional(alpha.as<int>())});
  }
  spec.output = given["output"].as<Size>();
  spec.window = given["window"].as<Rect>();
  spec.tile = given["tile"].as<int>();
  spec.tta = given["tta"].as<int>();
  spec.wraps = given["wraps"].as<bool>();
  spec.onEngine = given["onEngine"].as<bool>();
  spec.nearest = given["nearest"].as<bool>();
  return spec;
}

struct RequestKind {
  const char* name;
  Gates gates;
};

RequestKind kindOf(const Request& request) {
  if (request.kind == Request::Kind::Sample) return {"sample", Gates::Sample};
  if (request.kind == Request::Kind::Tile) return {"tile", Gates::Frozen};
  return {"whole", Gates::Live};
}

val nextRequest(BoundJob& job) {
  const std::optional<Request> request = job.next();
  if (!request) return val::undefined();
  job.pending = *request;
  val result = val::object();
  result.set("kind", kindOf(*request).name);
  result.set("network", request->network);
  result.set("batch", request->batch);
  result.set("channels", request->channels);
  result.set("size", request->size);
  return result;
}

void setOutput(BoundJob& job, const val& values) {
  if (values["length"].as<std::size_t>() != job.output().size()) {
    throw Error("unsupported-model", "The model's result for a tile does not have the size that it should.");
  }
  viewOf(job.output()).call<void>("set", values);
}

val takePreview(BoundJob& job) {
  const auto preview = job.takePreview();
  if (!preview) return val::undefined();
  val result(preview->rect);
  result.set("rgba", copyOut(preview->rgba));
  return result;
}

void startOnJob(Engine& engine, const Network& network, BoundJob& job) {
  const Request& request = job.pending;
  engine.start(network, {kindOf(request).gates, request.batch, request.size.height, request.size.width,
                         job.input(), job.gates(), job.output(), job.handover()});
}

void startAlone(Engine& engine, const Network& network, LoneTensor& tensor) {
  const Gates mode = tensor.gates.empty() ? Gates::Live : Gates::Frozen;
  engine.start(network,
               {mode, 1, tensor.size.height, tensor.size.width, tensor.input, tensor.gates, tensor.output});
}

std::unique_ptr<LoneTensor> makeLoneTensor(const Graph& graph, Size size, const val& input,
                                           const val& gates) {
  const std::vector<Shape> shapes = inferShapes(graph, size.height, size.width);
  const auto floats = [](const Shape& shape) {
    return std::size_t{1} * shape.channels * shape.height * shape.width;
  };
  auto tensor = std::make_unique<LoneTensor>(size, copyIn<float>(input), copyIn<float>(gates),
                                             std::vector<float>(floats(shapes.back())));
  if (tensor->input.size() != floats(shapes.front()))
    throw std::invalid_argument("the input has the wrong size");
  return tensor;
}

val statisticsOf(const Engine& engine) {
  const Statistics statistics = engine.statistics();
  val result = val::object();
  result.set("multiplyAdds", statistics.multiplyAdds);
  result.set("layers", val::array(statistics.layers));
  return result;
}

void bindValues() {
  value_object<Size>("Size").field("width", &Size::width).field("height", &Size::height);
  value_object<Rect>("Rect")
      .field("x", &Rect::x)
      .field("y", &Rect::y)
      .field("width", &Rect::width)
      .field("height", &Rect::height);
}

void bindPictures() {
  value_object<PictureSummary>("PictureSummary")
      .field("format", &PictureSummary::format)
      .field("width", &PictureSummary::width)
      .field("height", &PictureSummary::height)
      .field("depth", &PictureSummary::depth)
      .field("animated", &PictureSummary::animated)
      .field("cmyk", &PictureSummary::cmyk)
      .field("lossy", &PictureSummary::lossy)
      .field("jpegQuality", &PictureSummary::jpegQuality);
  value_object<SampleLayout>("SampleLayout")
      .field("size", &SampleLayout::size)
      .field("channels", &SampleLayout::channels)
      .field("depth", &SampleLayout::depth);
  class_<Picture>("Picture").function("hasAlpha", &Picture::hasAlpha);
  class_<Writer>("Writer").function("take", +[](Writer& writer) { return copyOut(writer.take()); });

  function("inspectPicture", +[](const val& file) { return inspect(copyIn(file)); });
  function(
      "decodePicture",
      +[](const val& file) { return std::make_unique<Picture>(decode(copyIn(file), *pool)); });
  function(
      "adoptPicture", +[](const val& file, SampleLayout layout, const val& samples) {
        return std::make_unique<Picture>(adopt(copyIn(file), layout, copyIn(samples)));
      });
  function("prepareForCodec", +[](const val& file) { return copyOut(prepareForCodec(copyIn(file))); });
  function("bleed", +[](Picture& picture, bool wraps) { bleed(picture, wraps, *pool); });
  function("dropAlpha", +[](Picture& picture) { picture.dropAlpha(); });
  function(
      "makeWriter", +[](const Picture& source, const std::string& format, Size size, double scale) {
        return makeWriter(source, format, size, scale, *pool);
      });
  function("savesAsGrey", &savesAsGrey);
  function("keepsColourSpace", &keepsColourSpace);
  function(
      "attachMetadata", +[](const val& file, const Picture& source, const std::string& format, double scale) {
        return copyOut(attachMetadata(copyIn(file), source, format, scale));
      });
}

template <typename Value>
void bindMeasures(value_object<Value>& object) {
  object.field("scale", &Value::scale)
      .field("context", &Value::context)
      .field("margin", &Value::margin)
      .field("multiple", &Value::multiple)
      .field("overlap", &Value::overlap)
      .field("channels", &Value::channels)
      .field("gateChannels", &Value::gateChannels)
      .field("bytesPerPixel", &Value::bytesPerPixel);
}

void bindGraphs() {
  value_object<Measures> measures("Measures");
  bindMeasures(measures);
  value_object<OnnxOptions>("OnnxOptions")
      .field("frozenGates", &OnnxOptions::frozenGates)
      .field("float16", &OnnxOptions::float16);
  value_object<OnnxDescription>("OnnxDescription")
      .field("input", &OnnxDescription::input)
      .field("output", &OnnxDescription::output)
      .field("float16", &OnnxDescription::float16)
      .field("channels", &OnnxDescription::channels)
      .field("height", &OnnxDescription::height)
      .field("width", &OnnxDescription::width)
      .field("batchName", &OnnxDescription::batchName)
      .field("heightName", &OnnxDescription::heightName)
      .field("widthName", &OnnxDescription::widthName);
  class_<Graph>("Graph")
      .function("measure", &measure)
      .function("addEnlargedInput", &addEnlargedInput)
      .function(
          "writeOnnx", +[](const Graph& graph, OnnxOptions options) {
            const std::string file = writeOnnx(graph, options);
            return copyOut(ByteView(reinterpret_cast<const std::uint8_t*>(file.data()), file.size()));
          });

  function(
      "readNcnn", +[](const val& param, const val& bin) {
        return std::make_unique<Graph>(readNcnn(asText(copyIn(param)), asText(copyIn(bin))));
      });
  function(
      "readOnnx", +[](const val& file) { return std::make_unique<Graph>(readOnnx(asText(copyIn(file)))); });
  function("describeOnnx", +[](const val& file) { return describeOnnx(asText(copyIn(file))); });
}

void bindEngine() {
  value_object<LayerStatistics>("LayerStatistics")
      .field("name", &LayerStatistics::name)
      .field("milliseconds", &LayerStatistics::milliseconds)
      .field("multiplyAdds", &LayerStatistics::multiplyAdds)
      .field("directMultiplyAdds", &LayerStatistics::directMultiplyAdds);
  class_<Network>("Network")
      .constructor(+[](const Graph& graph) { return std::make_unique<Network>(graph, *pool); })
      .function("bytes", &Network::bytes);
  class_<LoneTensor>("LoneTensor")
      .constructor(&makeLoneTensor)
      .function("output", +[](const LoneTensor& tensor) { return copyOut(tensor.output); });
  class_<Engine>("Engine")
      .constructor(+[] { return std::make_unique<Engine>(*pool); })
      .function("start", &startOnJob)
      .function("startAlone", &startAlone)
      .function("stop", &Engine::stop)
      .function("advance", &Engine::advance)
      .function("progress", &Engine::progress)
      .function("warmUp", &Engine::warmUp)
      .function("skipFlatAreas", &Engine::skipFlatAreas)
      .function("statistics", &statisticsOf);

  function("startPool", +[](int threads) { pool = new Pool(threads); });
  function("startTrace", +[] { pool->startTrace(); });
  function(
      "takeTrace", +[] {
        const val batches = val::array();
        for (const TracedBatch& batch : pool->takeTrace()) batches.call<void>("push", copyOut(batch));
        return batches;
      });
}

void bindJobs() {
  value_object<Geometry> geometry("Geometry");
  bindMeasures(geometry.field("fixed", &Geometry::fixed).field("reflects", &Geometry::reflects));
  class_<BoundJob>("Job")
      .constructor(+[](const Picture& picture, const val& spec, Writer& output) {
        return std::make_unique<BoundJob>(picture, toSpec(spec), *pool, output);
      })
      .function("next", &nextRequest)
      .function(
          "input", +[](BoundJob& job) { return copyOut(job.input()); })
      .function(
          "gates", +[](BoundJob& job) { return copyOut(job.gates()); })
      .function("setOutput", &setOutput)
      .function(
          "accept", +[](BoundJob& job) { job.accept(); })
      .function(
          "done", +[](BoundJob& job) { return job.done(); })
      .function(
          "sampling", +[](BoundJob& job) { return job.sampling(); })
      .function(
          "progress", +[](BoundJob& job, double ofRequest) { return job.progress(ofRequest); })
      .function(
          "keepPreviews", +[](BoundJob& job) { job.keepPreviews(); })
      .function("takePreview", &takePreview);
}

EMSCRIPTEN_BINDINGS(kakudai) {
  bindValues();
  bindPictures();
  bindGraphs();
  bindEngine();
  bindJobs();
}

}  // namespace
}  // namespace kakudai
