#pragma once

#include <map>
#include <string_view>
#include <vector>

// The two files of an ncnn model, as they are stored. Views point into the files' bytes.
namespace kakudai::ncnn {

struct Layer {
  std::string_view type;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::map<int, std::vector<float>> arrays;
  std::map<int, double> numbers;

  [[nodiscard]] double number(int key, double absent = 0) const;
  [[nodiscard]] int integer(int key, int absent = 0) const;
  [[nodiscard]] std::vector<float> array(int key) const;
};

std::vector<Layer> parseParam(std::string_view text);

// Hands out the blocks of a .bin file in order.
class Weights {
 public:
  explicit Weights(std::string_view bytes) : rest_(bytes) {}

  // A block that starts with a tag for its number format.
  std::vector<float> tagged(int count);
  std::vector<float> plain(int count);
  [[nodiscard]] bool finished() const { return rest_.empty(); }

 private:
  std::string_view take(int count, size_t size);

  std::string_view rest_;
};

}  // namespace kakudai::ncnn
