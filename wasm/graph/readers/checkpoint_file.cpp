#include "graph/readers/checkpoint_file.h"

#include <bit>
#include <utility>

#include "graph/float16.h"
#include "graph/model_error.h"
#include "graph/readers/packed.h"

namespace kakudai::checkpoint {
namespace {

BadModel beyondStorage() { return BadModel("it is damaged: a tensor does not fit its data"); }

std::vector<float> toFloats(std::string_view bytes, NumberType type) {
  if (type == NumberType::Float32) return unpack<float>(bytes);
  if (type == NumberType::Float16) return unpack<std::uint16_t>(bytes, fromFloat16);
  return unpack<std::uint16_t>(
      bytes, [](std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16U); });
}

// Every product stays far inside 64 bits, because each factor is held to the size of a file.
std::int64_t checkedCount(std::int64_t count, std::int64_t least) {
  if (count < least || count > kLargestFile) throw beyondStorage();
  return count;
}

std::vector<float> gatherStrided(const std::vector<float>& stored, const Tensor& tensor, std::int64_t count) {
  std::vector<float> values(count);
  for (std::int64_t index = 0; index < count; ++index) {
    std::int64_t rest = index;
    std::int64_t place = 0;
    for (std::size_t axis = tensor.dims.size(); axis-- > 0; rest /= tensor.dims[axis])
      place += rest % tensor.dims[axis] * tensor.strides[axis];
    values[index] = stored[place];
  }
  return values;
}

}  // namespace

File::File(std::int64_t size, Copy copy) : size_(size), copy_(std::move(copy)) {
  if (size <= kLargestFile) return;
  throw UnsupportedModel("it is too large: the limit for a checkpoint is " +
                         std::to_string(kLargestFile / 1'000'000) + " MB");
}

void File::require(std::int64_t offset, std::int64_t count) const {
  if (offset < 0 || count < 0 || offset > size_ || count > size_ - offset)
    throw BadModel("it is damaged or cut short");
}

std::string File::read(std::int64_t offset, std::int64_t count) const {
  require(offset, count);
  std::string bytes(count, '\0');
  if (count > 0) copy_(offset, count, bytes.data());
  return bytes;
}

std::vector<float> readValues(const File& file, const Tensor& tensor) {
  const auto [type, bytes] = tensor.element;
  if (type == NumberType::Other) throw UnsupportedModel("its weights are not float32, float16 or bfloat16");
  if (!tensor.strides.empty() && tensor.strides.size() != tensor.dims.size()) throw beyondStorage();
  std::int64_t count = 1;
  std::int64_t span = 1;
  bool isContiguous = true;
  for (std::size_t axis = tensor.dims.size(); axis-- > 0;) {
    const std::int64_t length = checkedCount(tensor.dims[axis], 1);
    const std::int64_t stride = tensor.strides.empty() ? count : checkedCount(tensor.strides[axis], 0);
    isContiguous &= length == 1 || stride == count;
    span = checkedCount(span + (length - 1) * stride, 1);
    count = checkedCount(count * length, 1);
  }
  // A view that repeats its elements would let a small file ask for any amount of memory.
  if (count > span || (checkedCount(tensor.offset, 0) + span) * bytes > tensor.storageBytes)
    throw beyondStorage();
  std::vector<float> stored =
      toFloats(file.read(tensor.storageStart + tensor.offset * bytes, span * bytes), type);
  if (isContiguous) return stored;
  return gatherStrided(stored, tensor, count);
}

}  // namespace kakudai::checkpoint
