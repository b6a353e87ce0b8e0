#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/arena.h"
#include "engine/buffer.h"
#include "engine/flat_areas.h"
#include "engine/network.h"
#include "engine/pool.h"
#include "engine/shares.h"
#include "kernels/pointwise.h"

namespace kakudai {

// One tile's work. Tensors are [batch][channels][height][width].
struct Task {
  Gates mode = Gates::Live;
  int batch = 1;
  int height = 0;
  int width = 0;
  std::span<const float> input;
  std::span<const float> gates;  // for Gates::Frozen
  std::span<float> output;       // the gates, for Gates::Sample
  // For a row of equally high tiles of one image, with frozen gates, which overlap by their context and come
  // from left to right. The first finds it empty, and each leaves in it what the next need not compute.
  std::vector<float>* handover = nullptr;
};

struct LayerStatistics {
  std::string name;
  double milliseconds = 0;
  double multiplyAdds = 0;        // issued by the matrix products
  double directMultiplyAdds = 0;  // what the layer's definition asks for
};

struct Statistics {
  double multiplyAdds = 0;              // since the engine was made
  std::vector<LayerStatistics> layers;  // of the last tile
};

// Runs one tile at a time on the pool, in slices, so that its caller stays able to cancel.
class Engine {
 public:
  explicit Engine(Pool& pool) : pool_(pool) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { stop(); }

  // Stops any unfinished tile. The other threads work on between slices, so the network and the task's spans
  // must last until the tile is complete or stopped.
  void start(const Network& network, const Task& task);
  void stop();
  // Works for about that long, without allocating. True when the output is complete.
  bool advance(double milliseconds);
  [[nodiscard]] double progress() const;

  // Gets the browser to optimise the kernels, and the system to map the arena, before the first real tile.
  void warmUp(const Network& network);
  void skipFlatAreas(bool skips) { skipsFlatAreas_ = skips; }
  [[nodiscard]] Statistics statistics() const;

 private:
  struct StageRecord {
    FilterShape filter;
    const ConvolutionKernel* kernel = nullptr;
    double milliseconds = 0;
    double multiplyAdds = 0;
    double directMultiplyAdds = 0;
  };

  void reserveArena(const Network& network, std::size_t floats);
  void openStage();
  // Readies a stage and returns the number of its tasks.
  int prepare(const Stage& stage);
  int prepareConvolution(const Layer& layer, const PackedFilter& filter, int firstColumn);
  int prepareRows(const FeatureMap& map, int batch);
  void work(int task, int thread);
  void workOnRow(const Stage& stage, RowIndex row);
  void average(const Layer& layer);

  Pool& pool_;
  Pool::Task work_ = [this](int task, int thread) { work(task, thread); };
  bool skipsFlatAreas_ = true;
  Buffer memory_;
  Buffer scratch_;
  Buffer sums_;
  FlatAreas flatAreas_;
  double multiplyAdds_ = 0;

  // The tile in hand.
  const Program* program_ = nullptr;
  const Plan* plan_ = nullptr;
  Task task_;
  bool continues_ = false;  // its left neighbour has handed over
  Arena arena_;
  std::vector<StageRecord> records_;

  // The stage in hand.
  std::size_t stage_ = 0;
  Clock::time_point openedAt_;
  Shares shares_;
  FeatureMap rows_;
  ConvolutionCall call_;
};

}  // namespace kakudai
