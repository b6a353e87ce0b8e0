#include "graph/readers/ncnn_files.h"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>

#include "graph/bounds.h"
#include "graph/float16.h"
#include "graph/model_error.h"
#include "graph/readers/packed.h"

namespace kakudai::ncnn {
namespace {

constexpr std::string_view magic = "7767517";
constexpr std::string_view blanks = " \t\r\n";
constexpr size_t largestParam = 8 << 20;
constexpr int firstArrayKey = -23300;
constexpr int keyCount = 32;
constexpr std::uint32_t float16Tag = 0x01306B47;
constexpr std::uint32_t float32Tag = 0x0002C056;

// Takes the next word off the text. It is empty at the end.
std::string_view takeWord(std::string_view& text, std::string_view separators = blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  return word;
}

double parseNumber(std::string_view word) {
  const std::string text(word);
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || std::isnan(value)) {
    throw BadModel("the .param file has " + printable(word) + " where a number belongs");
  }
  return std::clamp<double>(value, -FLT_MAX, FLT_MAX);
}

int toInteger(double value, int low, int high) {
  if (value < low || value > high) throw BadModel("a number in the .param file is out of range");
  return static_cast<int>(value);
}

void parseSetting(std::string_view text, Layer& layer) {
  const int key = toInteger(parseNumber(takeWord(text, "=")), firstArrayKey - keyCount, keyCount);
  const bool counted = key <= firstArrayKey;
  if (!counted && text.find(',') == std::string_view::npos) {
    layer.numbers[key] = parseNumber(takeWord(text, "="));
    return;
  }
  // Older files give an array a key of its own and a count; newer ones only list its values.
  std::vector<float> values;
  for (auto word = takeWord(text, "=,"); !word.empty(); word = takeWord(text, "=,")) {
    values.push_back(static_cast<float>(parseNumber(word)));
  }
  if (counted) {
    if (values.empty() || values.front() != static_cast<float>(values.size() - 1)) {
      throw BadModel("an array in the .param file has the wrong length");
    }
    values.erase(values.begin());
  }
  layer.arrays[counted ? firstArrayKey - key : key] = std::move(values);
}

Layer parseLayer(std::string_view line) {
  Layer layer;
  layer.type = takeWord(line);
  takeWord(line);  // its name
  layer.inputs.resize(toInteger(parseNumber(takeWord(line)), 0, bounds::nodeInputs));
  layer.outputs.resize(toInteger(parseNumber(takeWord(line)), 1, 4 * bounds::nodeInputs));
  for (auto& name : layer.inputs) name = takeWord(line);
  for (auto& name : layer.outputs) name = takeWord(line);
  if (layer.outputs.back().empty()) throw BadModel("a line of the .param file is cut short");
  for (auto word = takeWord(line); !word.empty(); word = takeWord(line)) parseSetting(word, layer);
  return layer;
}

}  // namespace

double Layer::number(int key, double absent) const {
  if (const auto found = numbers.find(key); found != numbers.end()) return found->second;
  return absent;
}

int Layer::integer(int key, int absent) const { return toInteger(number(key, absent), INT_MIN, INT_MAX); }

std::vector<float> Layer::array(int key) const {
  if (const auto found = arrays.find(key); found != arrays.end()) return found->second;
  if (numbers.contains(key)) return {static_cast<float>(number(key))};
  return {};
}

std::vector<Layer> parseParam(std::string_view text) {
  if (text.size() > largestParam || takeWord(text) != magic) throw BadModel("it is not an ncnn .param file");
  const int count = toInteger(parseNumber(takeWord(text)), 1, INT32_MAX);
  if (count > bounds::nodes) throw tooManyLayers();
  takeWord(text);  // the number of blobs
  std::vector<Layer> layers;
  while (text.find_first_not_of(blanks) != std::string_view::npos && std::ssize(layers) <= count) {
    text.remove_prefix(text.find_first_not_of(blanks));
    layers.push_back(parseLayer(takeWord(text, "\n")));
  }
  if (std::ssize(layers) != count) throw BadModel("the .param file does not have as many layers as it says");
  return layers;
}

std::string_view Weights::take(int count, size_t size) {
  if (count > bounds::weights) throw UnsupportedModel("it has too many weights");
  const size_t length = count * size;
  const size_t padded = (length + 3) / 4 * 4;
  if (count < 0 || padded > rest_.size()) throw BadModel("the .bin file is too short for its .param file");
  const std::string_view block = rest_.substr(0, length);
  rest_.remove_prefix(padded);
  return block;
}

std::vector<float> Weights::plain(int count) { return unpack<float>(take(count, sizeof(float))); }

std::vector<float> Weights::tagged(int count) {
  const std::uint32_t tag = unpack<std::uint32_t>(take(1, sizeof tag)).front();
  if (tag == 0 || tag == float32Tag) return plain(count);
  if (tag == float16Tag) return unpack<std::uint16_t>(take(count, sizeof(std::uint16_t)), fromFloat16);
  throw BadModel("the .bin file does not have float32 or float16 weights where its .param file expects them");
}

}  // namespace kakudai::ncnn
