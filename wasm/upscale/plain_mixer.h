#pragma once

#include <vector>

#include "image/resampler.h"
#include "upscale/job_spec.h"
#include "upscale/pass_input.h"

namespace kakudai {

// Applies a look's `keepsColours` and `strength`, which both compare the networks' rows with plain
// resampling.
class PlainMixer : public RowSink {
 public:
  // The output's pixels around a pixel that its result depends on.
  static int reachOf(Size source, const JobSpec& spec);
  // The part of the output whose rows it must be written, to pass on those of the spec's window.
  static Rect extentOf(Size source, const JobSpec& spec);

  PlainMixer(const Picture& picture, const JobSpec& spec, Workers& workers, RowSink& next);

  void write(const Rows& rows) override;

 private:
  // The extent's rows from `top_` on.
  struct HeldRows : RowSink {
    void write(const Rows& rows) override;

    std::vector<Pixel> pixels;
  };

  [[nodiscard]] int endOf(const HeldRows& held) const;
  void passOn(int end);

  Look look_;
  bool weighsByAlpha_;
  int cellSide_;
  int reach_;
  Rect window_;
  Rect extent_;
  Workers& workers_;
  RowSink& next_;
  PassInput source_;
  HeldRows result_;
  HeldRows plain_;
  Resampler resampler_;
  int sourceRows_ = 0;
  int top_;
  int passed_;
};

}  // namespace kakudai
