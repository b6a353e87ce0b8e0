#include "upscale/tile.h"

#include <algorithm>

namespace kakudai {

void Tile::cut(const PassInput& pixels, Rect delivered) {
  const int halo = setup_.halo();
  pixels.cut(
      {delivered.x - halo, delivered.y - halo, delivered.width + 2 * halo, delivered.height + 2 * halo},
      patch_);
  const Rect input = setup_.inputFor(delivered);
  input_ = {input.x - delivered.x + halo, input.y - delivered.y + halo, input.width, input.height};
  const int scale = setup_.geometry.scale;
  const int crop = setup_.geometry.crop();
  wanted_ = {(delivered.x - input.x - crop) * scale, (delivered.y - input.y - crop) * scale,
             delivered.width * scale, delivered.height * scale};
  const auto differs = [&](const Pixel& pixel) { return pixel.alpha != patch_.pixels[0].alpha; };
  // Where halos are handed down, even a tile of uniform alpha is run: the tile below needs its halo, and a
  // flat tile costs little.
  const bool hasAlphaToEnlarge =
      setup_.alphaNetwork && (setup_.handsDown || std::ranges::any_of(patch_.pixels, differs));
  inferences_ = setup_.tta * (hasAlphaToEnlarge ? 2 : 1);
  requested_ = accepted_ = 0;
}

Rows Tile::networkInput() const {
  return {patch_.row(input_.y) + input_.x, patch_.size.width, input_.width, input_.height};
}

Plane Tile::request(Inference& inference) {
  const Plane plane = planeOf(requested_);
  const Turn turn(requested_++ % setup_.tta);
  const Rows pixels = networkInput();
  setup_.describe(plane, setup_.whole ? GateMode::Live : GateMode::Frozen, inference);
  inference.endsIn8Bits = setup_.endsIn8Bits;
  inference.size = turn.sizeOf({pixels.width, pixels.count});
  inference.wanted = turn.placeOf(wanted_, setup_.geometry.outputFor({pixels.width, pixels.count}));
  inference.gates = plane == Plane::Colour ? setup_.colourGates : setup_.alphaGates;
  appendTensor(pixels, plane, inference.channels, turn, inference.input);
  inference.allocateOutput(setup_.geometry);
  return plane;
}

void Tile::accept(Inference& inference) {
  std::vector<float>& sums = planeOf(accepted_) == Plane::Colour ? colour_ : alpha_;
  const int turn = accepted_++ % setup_.tta;
  if (turn == 0) {
    sums.swap(inference.output);
  } else {
    addUpright(inference.output, Turn(turn), {wanted_.width, wanted_.height}, sums);
  }
}

const float* Tile::sumRow(Plane plane, int channel, int y) const {
  const std::vector<float>& sums = plane == Plane::Colour ? colour_ : alpha_;
  const std::size_t index = channel % setup_.geometry.channels;
  return &sums[(index * wanted_.height + y) * wanted_.width];
}

}  // namespace kakudai
