#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "error.h"
#include "graph/bounds.h"

namespace kakudai {

// The file is damaged: no runtime could use it.
class BadModel : public Error {
 public:
  explicit BadModel(const std::string& reason) : Error("bad-model", reason) {}
};

// The file may be sound, but its network is not one that a Graph can hold.
class UnsupportedModel : public Error {
 public:
  explicit UnsupportedModel(const std::string& reason) : Error("unsupported-model", reason) {}
};

inline UnsupportedModel tooManyLayers() {
  return UnsupportedModel("it has too many layers: the limit is " + std::to_string(bounds::nodes));
}

// A size read from a file. Throws UnsupportedModel, with `what` it is, unless it is whole and in the range.
inline int checkedSize(double value, int low, int high, const char* what) {
  if (value >= low && value <= high && value == std::floor(value)) return static_cast<int>(value);
  throw UnsupportedModel(std::string(what) + " is not a whole number from " + std::to_string(low) + " to " +
                         std::to_string(high));
}

// A name from a file, made short and printable for a message.
inline std::string printable(std::string_view name) {
  std::string text(name.substr(0, 60));
  for (char& letter : text) {
    if (letter < ' ' || letter > '~') letter = '?';
  }
  return '"' + text + '"';
}

}  // namespace kakudai
