#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "upscale/job.h"

namespace kakudai {

// Enlarges frame after frame onto one canvas. The gates are frozen once, and networks are local, so beyond
// the reach of a frame's changes the canvas stands.
class Animation : private RowSink {
 public:
  Animation(Picture keyFrame, JobSpec spec, Workers& workers);

  void show(const Picture& frame);
  // The next job for the frame, or null once it is complete. The one before must be done.
  Job* nextJob();
  // How much of the frame's work the jobs before the present one were, and how much it is.
  [[nodiscard]] double shareDone() const { return shareDone_; }
  [[nodiscard]] double shareOfJob() const { return shareOfJob_; }
  // Whether the present job makes the whole window.
  [[nodiscard]] bool jobIsWhole() const { return part_ == spec_.window && !freezesGates_; }

  // In the window. It is never empty, as files have no frames without pixels.
  [[nodiscard]] Rect changed() const { return changed_.isEmpty() ? Rect{0, 0, 1, 1} : changed_; }
  void writePart(Rect part, RowSink& sink) const;

 private:
  [[nodiscard]] Rect reachOf(Rect change) const;
  void prepare(Picture& frame) const;
  void write(const Rows& rows) override;

  Picture key_;
  JobSpec spec_;
  Workers& workers_;
  std::optional<Picture> frame_;
  std::vector<Pixel> canvas_;
  bool isFirst_ = true;
  bool freezesGates_ = false;
  std::vector<Rect> parts_;
  double areaOfParts_ = 0;
  double shareDone_ = 0;
  double shareOfJob_ = 0;
  std::unique_ptr<Job> job_;
  Rect part_;
  int writtenRows_ = 0;
  Rect changed_;
};

}  // namespace kakudai
