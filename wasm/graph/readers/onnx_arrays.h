#pragma once

#include <cstdint>
#include <vector>

#include "graph/readers/onnx_file.h"

// ONNX's operators on constant arrays. Each refuses `op` where its arguments make no sense.
namespace kakudai::onnx {

// Negative ones count from the end.
int toIndex(float value, int count);
int toDim(double value);
Dims toDims(const std::vector<float>& values);

// What a Slice takes of one axis.
struct Cut {
  int axis = 0;
  int first = 0;
  int count = 0;
  int step = 1;
};

Array filled(const NodeProto& op, const Dims& dims, float value, bool whole);
Array range(const NodeProto& op, const Array& start, const Array& limit, const Array& step);
Array expand(const NodeProto& op, const Array& source, const Dims& dims);
Array transpose(const NodeProto& op, const Array& source);
Array slice(const Array& source, const std::vector<Cut>& cuts);
Array concat(const NodeProto& op, const std::vector<Array>& parts);
Array gather(const NodeProto& op, const Array& source, const Array& indices);
Array scatter(const NodeProto& op, Array data, const Array& indices, const Array& updates);
Array cast(const NodeProto& op, Array array);
Array arithmetic(const NodeProto& op, const Array& left, const Array& right);
Array where(const NodeProto& op, const Array& condition, const Array& yes, const Array& no);

// The dimensions after a Transpose.
Dims transposed(const NodeProto& op, const Dims& dims);

}  // namespace kakudai::onnx
