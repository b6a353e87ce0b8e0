#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "size.h"

namespace kakudai {

// What a network is given beyond a picture's edges.
enum class Filling : std::uint8_t {
  Repeated,
  Mirrored,
  Black,  // at the right and the bottom
  None,   // a network that pads itself takes a picture of any size
};

// As TypeScript and the catalogue know them.
constexpr std::array<std::string_view, 4> kFillingNames{"repeated", "mirrored", "black", "none"};

constexpr std::string_view nameOf(Filling filling) {
  return kFillingNames[static_cast<std::size_t>(filling)];
}

// How to cut tiles for a network. Lengths are in input pixels.
struct Geometry {
  int scale = 1;
  // Pixels that a tile needs beyond each side of the part that it delivers.
  int context = 0;
  // How much of the context the network returns, to be thrown away: 0 if it is unpadded, all if it pads.
  int margin = 0;
  // A tile's origin and the sides of its delivered part are multiples of this.
  int multiple = 1;
  // Neighbouring tiles share this many pixels and are blended there. It is 0 where tiles are exact.
  int overlap = 0;
  // 3, or 1 for a network of brightness alone.
  int channels = 3;
  // The number of floats in its frozen gates.
  int gateChannels = 0;
  // Working memory for an input pixel, which bounds automatic tiles.
  int bytesPerPixel = 0;
  // The only input size that the network takes, context included; zeros where it takes any.
  Size fixed;
  // The margin ends at the picture's edges, so that tiles give what the picture in one piece would. Windows
  // that are cut short there differ from those over a repeated border.
  bool stopsAtEdges = false;
  // The margin ends at the picture's edges too, so that its layers pad there as they do in PyTorch. No graph
  // tells this.
  bool padsItself = false;
  // No graph tells this.
  Filling filling = Filling::Repeated;
  // Its largest maps lie before layers that read far, so a device saves no memory by cutting a tile in
  // pieces.
  bool isIndivisible = false;

  // The pixels on each side for which the network gives no output.
  [[nodiscard]] int crop() const { return context - margin; }

  // What the network gives for an input of this size, margin included.
  [[nodiscard]] Size outputFor(Size input) const {
    return {(input.width - 2 * crop()) * scale, (input.height - 2 * crop()) * scale};
  }

  bool operator==(const Geometry&) const = default;
};

}  // namespace kakudai
