#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// What the containers of checkpoints share: a file that is read in parts, and where its tensors lie.
namespace kakudai::checkpoint {

// The largest published network, a HAT, has 330 MB.
constexpr std::int64_t kLargestFile = 500'000'000;
// Of a pickle or a JSON header. ESRGAN's has 100 KB.
constexpr std::int64_t kLargestIndex = 16'000'000;

// The file stays with its owner, so that reading it needs no second copy.
class File {
 public:
  using Copy = std::function<void(std::int64_t offset, std::int64_t count, char* to)>;

  // Throws UnsupportedModel above kLargestFile.
  File(std::int64_t size, Copy copy);

  [[nodiscard]] std::int64_t size() const { return size_; }
  // Both throw BadModel unless the file has all of those bytes.
  void require(std::int64_t offset, std::int64_t count) const;
  [[nodiscard]] std::string read(std::int64_t offset, std::int64_t count) const;

 private:
  std::int64_t size_;
  Copy copy_;
};

enum class NumberType : std::uint8_t { Float32, Float16, Bfloat16, Other };

struct Element {
  NumberType type = NumberType::Other;
  int bytes = 1;
};

// Nothing in it is checked until its values are read, as a checkpoint may hold tensors that no network needs.
struct Tensor {
  Element element;
  // The bytes of the file that it is a view of.
  std::int64_t storageStart = 0;
  std::int64_t storageBytes = 0;
  // These count elements. Without strides, it is contiguous.
  std::int64_t offset = 0;
  std::vector<std::int64_t> dims;
  std::vector<std::int64_t> strides;
};

using TensorTable = std::map<std::string, Tensor>;

// With the last axis running fastest. Throws BadModel for a tensor that reaches beyond its storage.
std::vector<float> readValues(const File& file, const Tensor& tensor);

}  // namespace kakudai::checkpoint
