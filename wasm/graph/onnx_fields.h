#pragma once

#include <cstdint>

// Field numbers and enumerations of onnx.proto.
namespace kakudai::onnx {

using Field = std::uint32_t;

namespace model {
constexpr Field irVersion = 1, producer = 2, graph = 7, opset = 8, function = 25;
}
namespace opset {
constexpr Field domain = 1, version = 2;
}
namespace graph {
constexpr Field node = 1, name = 2, initializer = 5, input = 11, output = 12;
}
namespace node {
constexpr Field input = 1, output = 2, type = 4, attribute = 5, domain = 7;
}
namespace attribute {
constexpr Field name = 1, real = 2, integer = 3, text = 4, tensor = 5, graph = 6, reals = 7, integers = 8,
                type = 20;
}
namespace tensor {
constexpr Field dims = 1, type = 2, floats = 4, int32s = 5, int64s = 7, name = 8, raw = 9, external = 13;
}
// A declared input or output: ValueInfoProto and the messages nested in it.
namespace port {
constexpr Field name = 1, type = 2, tensorType = 1, elementType = 1, shape = 2, dim = 1, dimValue = 1,
                dimName = 2;
}

enum class AttributeType : std::int32_t { Real = 1, Integer = 2, Text = 3, Integers = 7 };
enum class ElementType : std::int32_t {
  Float = 1,
  Int32 = 6,
  Int64 = 7,
  Bool = 9,
  Float16 = 10,
  Double = 11
};

}  // namespace kakudai::onnx
