#include "graph/readers/pytorch_reader.h"

#include <algorithm>
#include <optional>

#include "graph/model_error.h"
#include "graph/readers/packed.h"
#include "graph/readers/pickle.h"
#include "graph/readers/zip_directory.h"

namespace kakudai::checkpoint {
namespace {

using PickledKind = Pickled::Kind;

constexpr std::string_view kZipSignature = "PK\x03\x04";
constexpr std::string_view kLegacySignature = "\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19";
constexpr std::size_t kMostAxes = 16;
constexpr std::size_t kLongestName = 256;

struct StorageBytes {
  std::int64_t start = 0;
  std::int64_t count = 0;
};

using Storages = std::map<std::string, StorageBytes, std::less<>>;

// A storage's id is ("storage", its class, its key, its device, its length), and in old files a view of it.
bool isStorage(const Pickled& object) {
  return object.kind == PickledKind::Persistent && object.at(0).items.size() >= 5 &&
         object.at(0).at(0).text == "storage";
}

std::string_view keyOf(const Pickled& storage) { return storage.at(0).at(2).as(PickledKind::Text).text; }

Element elementOfStorage(const Pickled& storage) {
  const std::string_view type = storage.at(0).at(1).text;
  if (type == "FloatStorage") return {NumberType::Float32, 4};
  if (type == "HalfStorage") return {NumberType::Float16, 2};
  if (type == "BFloat16Storage") return {NumberType::Bfloat16, 2};
  if (type == "DoubleStorage" || type == "LongStorage") return {NumberType::Other, 8};
  if (type == "IntStorage") return {NumberType::Other, 4};
  return {NumberType::Other, type == "ShortStorage" ? 2 : 1};
}

std::int64_t sizeIn(const Pickled& object) {
  const std::int64_t size = object.as(PickledKind::Integer).integer;
  if (size < 0 || size > INT32_MAX) throw BadModel("it is damaged: a tensor has an impossible size");
  return size;
}

std::vector<std::int64_t> axesIn(const Pickled& tuple) {
  if (tuple.as(PickledKind::Sequence).items.size() > kMostAxes)
    throw UnsupportedModel("a tensor has too many axes");
  std::vector<std::int64_t> sizes(tuple.items.size());
  std::ranges::transform(tuple.items, sizes.begin(), [](const Pickled* item) { return sizeIn(*item); });
  return sizes;
}

bool callsTorch(const Pickled& object, std::string_view function) {
  return object.kind == PickledKind::Call && object.at(0).module == "torch._utils" &&
         object.at(0).text == function;
}

std::optional<Tensor> tensorOf(const Pickled& value, const Storages& storages) {
  const Pickled& call = callsTorch(value, "_rebuild_parameter") ? value.at(1).at(0) : value;
  if (!callsTorch(call, "_rebuild_tensor_v2") && !callsTorch(call, "_rebuild_tensor")) return {};
  // The arguments are the storage, the offset, the sizes and the strides.
  const Pickled& arguments = call.at(1);
  const Pickled& storage = arguments.at(0);
  const auto bytes = isStorage(storage) ? storages.find(keyOf(storage)) : storages.end();
  if (bytes == storages.end()) throw BadModel("it is damaged: a tensor's data is missing");
  Tensor tensor{elementOfStorage(storage), bytes->second.start,     bytes->second.count,
                sizeIn(arguments.at(1)),   axesIn(arguments.at(2)), axesIn(arguments.at(3))};
  // A view is (its key, its offset, its length).
  const Pickled& id = storage.at(0);
  if (id.items.size() > 5 && !id.at(5).items.empty()) tensor.offset += sizeIn(id.at(5).at(1));
  return tensor;
}

const Pickled* dictionaryUnder(const Pickled& outer, std::string_view key) {
  for (std::size_t index = 0; index < outer.items.size(); index += 2) {
    const Pickled& value = outer.at(index + 1);
    if (outer.at(index).text == key && value.kind == PickledKind::Dictionary) return &value;
  }
  return nullptr;
}

// In spandrel's order, so that a file with several sets of weights gives the picture that it does elsewhere.
const Pickled& stateDictionary(const Pickled& root) {
  if (root.kind != PickledKind::Dictionary) {
    throw UnsupportedModel(
        "it holds a Python object, and no dictionary of weights. Save its state_dict(), or export it to "
        "ONNX.");
  }
  const Pickled* state = &root;
  for (const char* key :
       {"model_state_dict", "state_dict", "params_ema", "params-ema", "params", "model", "net"}) {
    if (const Pickled* inner = dictionaryUnder(root, key)) {
      state = inner;
      break;
    }
  }
  return state->items.size() == 2 && state->at(1).kind == PickledKind::Dictionary ? state->at(1) : *state;
}

TensorTable tensorsIn(const Pickle& pickle, const Storages& storages) {
  const Pickled& state = stateDictionary(pickle.root());
  TensorTable tensors;
  for (std::size_t index = 0; index < state.items.size(); index += 2) {
    if (std::optional<Tensor> tensor = tensorOf(state.at(index + 1), storages))
      tensors[std::string(state.at(index).text.substr(0, kLongestName))] = std::move(*tensor);
  }
  return tensors;
}

TensorTable readZipped(const File& file) {
  const std::map<std::string, ZipEntry> entries = readZipDirectory(file);
  const auto index =
      std::ranges::find_if(entries, [](const auto& entry) { return entry.first.ends_with("/data.pkl"); });
  if (index == entries.end()) throw BadModel("it is a ZIP, but no checkpoint. Unpack it first.");
  const std::string folder = index->first.substr(0, index->first.rfind('/') + 1);
  const std::string storageFolder = folder + "data/";
  const auto stored = [](const ZipEntry& entry) {
    if (!entry.isCompressed) return StorageBytes{entry.start, entry.bytes};
    throw UnsupportedModel("its weights are compressed, which PyTorch never does. Save it again from there.");
  };
  Storages storages;
  for (const auto& [path, entry] : entries) {
    if (path.starts_with(storageFolder)) storages[path.substr(storageFolder.size())] = stored(entry);
    if (path == folder + "byteorder" && file.read(entry.start, entry.bytes) == "big")
      throw UnsupportedModel("its numbers are big-endian");
  }
  const auto [start, count] = stored(index->second);
  const std::string bytes = file.read(start, std::min(count, kLargestIndex));
  std::string_view rest = bytes;
  return tensorsIn(Pickle(rest), storages);
}

TensorTable readLegacy(const File& file) {
  const std::string head = file.read(0, std::min(file.size(), kLargestIndex));
  std::string_view rest = head;
  const Pickle signature(rest);
  const Pickle version(rest);
  const Pickle system(rest);
  const Pickle contents(rest);
  const Pickle keys(rest);

  std::map<std::string_view, int> elementBytes;
  for (const Pickled& object : contents.objects()) {
    if (isStorage(object)) elementBytes[keyOf(object)] = elementOfStorage(object).bytes;
  }
  // Each storage is its number of elements, and then those.
  constexpr int kCountBytes = 8;
  Storages storages;
  std::int64_t position = std::ssize(head) - std::ssize(rest);
  for (const Pickled* key : keys.root().items) {
    const std::int64_t length = unpack<std::int64_t>(file.read(position, kCountBytes)).front();
    file.require(position, length);
    const StorageBytes bytes{position + kCountBytes, length * elementBytes[key->text]};
    file.require(bytes.start, bytes.count);
    storages[std::string(key->text.substr(0, kLongestName))] = bytes;
    position = bytes.start + bytes.count;
  }
  return tensorsIn(contents, storages);
}

}  // namespace

bool isPytorch(std::string_view head) {
  return head.starts_with(kZipSignature) ||
         (head.starts_with('\x80') && head.find(kLegacySignature) != std::string_view::npos);
}

TensorTable readPytorch(const File& file) {
  return file.read(0, kZipSignature.size()) == kZipSignature ? readZipped(file) : readLegacy(file);
}

}  // namespace kakudai::checkpoint
