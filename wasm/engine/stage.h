#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace kakudai {

struct Workspace;

// What a stage takes beside the arena, known before any tile runs.
struct StageNeeds {
  double multiplyAdds = 0;
  std::size_t scratchFloats = 0;  // for each thread
  std::size_t sharedFloats = 0;
  std::size_t cells = 0;
};

// Tasks that may run side by side. A stage starts when the one before it has ended.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  [[nodiscard]] virtual StageNeeds needs() const { return {}; }
  // Readies it for the current tile, without allocating, and returns the number of its tasks.
  virtual int prepare(Workspace& workspace) = 0;
  virtual void run(Workspace& workspace, int task, int thread) const = 0;
};

using Stages = std::vector<std::unique_ptr<Stage>>;

}  // namespace kakudai
