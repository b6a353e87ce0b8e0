#pragma once

#include "upscale/job_spec.h"
#include "upscale/pass_input.h"
#include "workers.h"

namespace kakudai {

// Limits the window's pixels to the values that a look allows. None depends on another pixel of the result,
// as with error diffusion it would, so a region or a frame's changed part fits the whole.
class Quantiser : public RowSink {
 public:
  Quantiser(const Picture& picture, const JobSpec& spec, Workers& workers, RowSink& next);

  void write(const Rows& rows) override;

 private:
  void snapToSource(int y, Pixel* pixels) const;

  Look look_;
  bool weighsByAlpha_;
  Size sourceSize_;
  Size output_;
  Rect window_;
  PassInput source_;
  Workers& workers_;
  RowSink& next_;
  int written_ = 0;
};

}  // namespace kakudai
