#pragma once

#include <string>
#include <string_view>

namespace kakudai {

// What an ONNX file declares about the picture that it takes and the one that it gives.
struct OnnxDescription {
  std::string input;
  std::string output;
  // Whether the input is float16 and not float32.
  bool float16 = false;
  // Whether it is [1, height, width, channels] and not [1, channels, height, width].
  bool channelsLast = false;
  // Each is 0 where the file leaves it open.
  int channels = 0;
  int height = 0;
  int width = 0;
  // The names of the open dimensions, where they have any.
  std::string batchName;
  std::string heightName;
  std::string widthName;
};

// Throws BadModel, or UnsupportedModel for a file that no back end can upscale with.
OnnxDescription describeOnnx(std::string_view bytes);

}  // namespace kakudai
