#pragma once

#include "graph/builder.h"

// Back ends run networks from RGB to RGB, in 0..1. These make such a network of one that differs.
namespace kakudai {

struct PictureForm {
  // The value of white.
  float inputRange = 1;
  float outputRange = 1;
  bool bgr = false;
  // It gives only what is to be added to its input, enlarged by nearest neighbour, as Real-CUGAN 4× does.
  bool addsInput = false;
};

Graph adapt(const Graph& graph, const PictureForm& form);

// A network of four channels gets an opaque picture, and its alpha is dropped: transparency is enlarged as it
// is for any other. Each returns its value as it is for other networks.
constexpr int kRgbaChannels = 4;
ValueId addOpaqueAlpha(GraphBuilder& builder, ValueId picture, int channels);
ValueId dropAlpha(GraphBuilder& builder, ValueId result, int channels);

}  // namespace kakudai
