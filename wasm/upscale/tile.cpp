#include "upscale/tile.h"

#include <algorithm>

namespace kakudai {

void Tile::cut(const Source& source, Rect delivered) {
  const int halo = setup_.halo();
  source.cut(
      {delivered.x - halo, delivered.y - halo, delivered.width + 2 * halo, delivered.height + 2 * halo},
      patch_);
  const Rows input = networkInput();
  outputSize_ = setup_.geometry.outputFor({input.width, input.count});
  const auto differs = [&](const Pixel& pixel) { return pixel.alpha != patch_.pixels[0].alpha; };
  inferences_ = setup_.tta * (setup_.alphaNetwork && std::ranges::any_of(patch_.pixels, differs) ? 2 : 1);
  requested_ = accepted_ = 0;
}

Rows Tile::networkInput() const {
  const int inset = setup_.halo() - setup_.geometry.context;
  const Size size = patch_.size;
  return {patch_.row(inset) + inset, size.width, size.width - 2 * inset, size.height - 2 * inset};
}

Plane Tile::request(Inference& inference) {
  const Plane plane = planeOf(requested_);
  const Turn turn(requested_++ % setup_.tta);
  const Rows pixels = networkInput();
  setup_.describe(plane, setup_.whole ? GateMode::Live : GateMode::Frozen, inference);
  inference.size = turn.sizeOf({pixels.width, pixels.count});
  inference.gates = plane == Plane::Colour ? setup_.colourGates : setup_.alphaGates;
  appendTensor(pixels, plane, inference.channels, turn, inference.input);
  inference.makeRoom(setup_.geometry);
  return plane;
}

void Tile::accept(Inference& inference) {
  std::vector<float>& sums = planeOf(accepted_) == Plane::Colour ? colour_ : alpha_;
  const int turn = accepted_++ % setup_.tta;
  if (turn == 0) {
    sums.swap(inference.output);
  } else {
    addUpright(inference.output, Turn(turn), outputSize_, sums);
  }
}

const float* Tile::sumRow(Plane plane, int channel, int y) const {
  const std::vector<float>& sums = plane == Plane::Colour ? colour_ : alpha_;
  const int margin = setup_.geometry.margin * setup_.geometry.scale;
  const std::size_t index = channel % setup_.geometry.channels;
  return &sums[(index * outputSize_.height + margin + y) * outputSize_.width + margin];
}

}  // namespace kakudai
