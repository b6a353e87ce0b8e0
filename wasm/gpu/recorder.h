#pragma once

#include <span>

#include "gpu/program.h"
#include "schedule/schedule.h"

namespace kakudai::gpu {

constexpr int slicesOf(int channels) { return divideUp(channels, kSliceChannels); }

// Maps that lie one after another, with no gaps.
View denseView(int offset, Size size, int channels);
View partOf(View view, Rect part);
// A whole view as the input of a convolution, or one of its inputs.
Part partFor(const View& view);

// Writes the program for a schedule.
class Recorder {
 public:
  explicit Recorder(const Schedule& schedule) : schedule_(schedule) {}

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }

  // A value that is not spatial has a single pixel, which strides of 0 repeat over any part.
  [[nodiscard]] View view(const Operand& operand, Rect part) const;
  // What a window reads for a part of its result.
  [[nodiscard]] View viewRead(const Operand& operand, const Window& window, Rect result) const;
  // The arena's first vector that the schedule leaves free.
  [[nodiscard]] int scratch() const { return static_cast<int>(schedule_.arena.size / kSliceChannels); }

  // Returns their offset in the upload.
  int upload(std::span<const float> values);
  // What holds for all dispatches of a step.
  struct StepSetting {
    int step = 0;
    int section = 0;
    int images = 1;
    int winogradVectors = 0;  // in each scratch buffer, or 0 where filters are to run directly
  };
  void begin(const StepSetting& setting) { setting_ = setting; }
  [[nodiscard]] int images() const { return setting_.images; }
  [[nodiscard]] int winogradVectors() const { return setting_.winogradVectors; }
  // `work` is for one slice at one place of the call's extent.
  void dispatch(int kernel, const Call& call, double work) { dispatch(kernel, call, work, images()); }
  void dispatch(int kernel, const Call& call, double work, int images);
  // One thread for each vector of the call's result.
  void fill(int kernel, Call call, double work = kVectorWork);

  // `firstHalves` is where the library's halves start among the numbers, in vectors.
  Program finish(int downloadFloats, int firstHalves, float largestValue);

  // Moving one vector takes a GPU about as long as this many multiply-adds.
  static constexpr double kVectorWork = 128;

 private:
  const Schedule& schedule_;
  Program program_;
  std::vector<Call> calls_;
  StepSetting setting_;
};

}  // namespace kakudai::gpu
