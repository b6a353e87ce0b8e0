#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace kakudai {

struct LayerStatistics {
  std::string name;
  double milliseconds = 0;
  double multiplyAdds = 0;        // issued by the matrix products
  double directMultiplyAdds = 0;  // what the layer's definition asks for
};

struct Statistics {
  double multiplyAdds = 0;              // since the engine was made
  std::vector<LayerStatistics> layers;  // of the last tile that ran layer by layer
};

// One stage's matrix products. It holds no string, so that a tile allocates nothing.
struct KernelWork {
  const char* kernel = nullptr;
  int side = 0;
  int inputs = 0;
  int outputs = 0;
  double multiplyAdds = 0;
  double directMultiplyAdds = 0;
};

// Counts the engine's work, for tests and benchmarks.
class Profiler {
 public:
  void startTile(std::size_t stages);
  // Both are about the current stage.
  void count(const KernelWork& work);
  void endStage(double milliseconds) { records_[stage_++].milliseconds = milliseconds; }

  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] double multiplyAdds() const { return multiplyAdds_; }

 private:
  struct Record {
    KernelWork work;
    double milliseconds = 0;
  };

  double multiplyAdds_ = 0;
  std::vector<Record> records_;
  std::size_t stage_ = 0;
};

}  // namespace kakudai
