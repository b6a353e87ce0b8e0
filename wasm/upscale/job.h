#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "image/resampler.h"
#include "upscale/cascade.h"
#include "upscale/gate_sampler.h"
#include "upscale/job_spec.h"
#include "upscale/plain_mixer.h"
#include "upscale/previews.h"
#include "upscale/quantiser.h"

namespace kakudai {

// Upscales one picture in short steps, without knowing what runs the networks:
//
//   while (!job.done()) {
//     if (Inference* inference = job.next()) { fill its output from its input; job.accept(); }
//   }
//
// For as long as it can step, it hands out further inferences before the first is accepted.
class Job {
 public:
  // `output` is written the rows of the spec's window.
  Job(const Picture& picture, const JobSpec& spec, Workers& workers, RowSink& output);

  [[nodiscard]] bool done() const { return cascade_.done(); }
  // False while it waits for an inference.
  [[nodiscard]] bool canStep() const { return sampler_ ? sampler_->canStep() : cascade_.canStep(); }
  // Null after a step that needed no network. The inference is the job's, and lasts until it is accepted.
  Inference* next();
  // Takes the result of the oldest inference that is out.
  void accept();

  // Whether the inferences that are out serve to freeze gates, which comes before all progress.
  [[nodiscard]] bool sampling() const { return sampler_.has_value(); }
  // From 0 to 1, when this much of the oldest inference is done.
  [[nodiscard]] double progress(double ofOldest = 0) const {
    return cascade_.progress(sampling() ? 0 : ofOldest * queue_.oldestWork());
  }

  // Those that it has sampled, for each pass.
  [[nodiscard]] std::vector<PassGates> gates() const;

  void keepPreviews();
  std::optional<Preview> takePreview() { return previews_.take(); }

 private:
  RowSink& firstOf(std::initializer_list<RowSink*> sinks);

  const Picture& picture_;
  Workers& workers_;
  std::vector<PassSetup> setups_;
  Previews previews_;
  // Rows pass through those of these that there are, from the last to the first.
  std::unique_ptr<Quantiser> quantiser_;
  std::unique_ptr<PlainMixer> mixer_;
  std::unique_ptr<Resampler> resampler_;
  Cascade cascade_;
  std::size_t sampledPasses_ = 0;
  std::optional<GateSampler> sampler_;
  InferenceQueue queue_;
};

}  // namespace kakudai
