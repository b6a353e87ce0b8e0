#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/arena.h"
#include "engine/plan.h"

namespace kakudai {

// Adds the copying of what the schedule takes from neighbouring tiles and leaves for them.
void planHandover(const Network& network, Plan& plan);

// The halos that the engine's tiles have left for their neighbours to the right and below. A tile whose
// neighbour ran on another device finds none, and computes its context itself.
class HaloCache {
 public:
  // The tile's shape, taking the halos that are there.
  [[nodiscard]] TileShape shapeOf(const Inference& inference) const;
  // Makes `copy` serve this tile, whose plan must be for that shape.
  void startTile(const Plan& plan, const GridPlace& place);
  void copy(const Strip& strip, const Arena& arena) const;
  void clear() { grids_.clear(); }

 private:
  struct Halo {
    std::vector<std::vector<float>> strips;  // by value
    std::optional<GridPlace> leftBy;
    // Whether that tile took a halo along the other axis. A strip is shorter then, so a tile can take this
    // halo only if it does the same.
    bool tookOther = false;

    void reserve(const std::vector<std::size_t>& floats);
  };

  struct Grid {
    Halo across;
    std::vector<Halo> down;  // by column
    bool isFinished = false;
  };

  void evictExcept(int grid);

  std::map<int, Grid> grids_;
  // The running tile's. It reads each strip before it writes the next tile's in the same place.
  Halo* across_ = nullptr;
  Halo* down_ = nullptr;
};

}  // namespace kakudai
