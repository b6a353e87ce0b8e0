#pragma once

#include <vector>

#include "engine/packed_network.h"
#include "engine/tile_runner.h"

namespace kakudai {

// A thin network does so little with each value that, layer by layer, it mostly waits for memory and for the
// other threads. So its tile is cut into subtiles whose maps fit a core's cache, and one thread takes a
// subtile through all layers. The cuts do not depend on the number of threads, so neither does the result.
class DepthFirstRunner {
 public:
  explicit DepthFirstRunner(Pool& pool) : pool_(pool), threads_(pool.threads()) {}
  DepthFirstRunner(const DepthFirstRunner&) = delete;
  DepthFirstRunner& operator=(const DepthFirstRunner&) = delete;
  ~DepthFirstRunner() { stop(); }

  static bool suits(const Geometry& geometry, const Inference& inference);

  // These are as the Engine's.
  void start(PackedNetwork& packed, Inference& inference);
  void stop();
  bool advance(double milliseconds);
  [[nodiscard]] double progress() const { return pool_.progress(); }
  [[nodiscard]] double multiplyAdds() const;

 private:
  struct ThreadState {
    Pool alone{1};
    TileRunner runner{alone};
    Inference subtile;
  };

  [[nodiscard]] int columns() const { return divideUp(delivered_.width, subtile_.width); }
  void runSubtile(int index, int thread);

  Pool& pool_;
  Pool::Task work_ = [this](int index, int thread) { runSubtile(index, thread); };
  std::vector<ThreadState> threads_;

  // While an inference is in hand.
  PackedNetwork* packed_ = nullptr;
  Inference* inference_ = nullptr;
  Rect delivered_;  // the input pixels that lie under the wanted output
  Size subtile_;
};

}  // namespace kakudai
