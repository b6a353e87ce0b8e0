#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "image/resampler.h"
#include "upscale/cascade.h"
#include "upscale/gate_sampler.h"
#include "upscale/job_spec.h"
#include "upscale/previews.h"

namespace kakudai {

// Upscales one picture in short steps, without knowing what runs the networks:
//
//   while (!job.done()) {
//     if (auto request = job.next()) { fill job.output() from job.input(); job.accept(); }
//   }
class Job {
 public:
  // `output` is written the rows of the spec's window.
  Job(const Picture& picture, const JobSpec& spec, Workers& workers, RowSink& output);

  [[nodiscard]] bool done() const { return cascade_.done(); }
  // Nothing, after a step that needed no network.
  std::optional<Request> next();
  [[nodiscard]] std::span<const float> input() const { return exchange_.input; }
  [[nodiscard]] std::span<const float> gates() const { return exchange_.gates; }
  [[nodiscard]] std::span<float> output() { return exchange_.output; }
  [[nodiscard]] std::vector<float>* handover() const { return exchange_.handover; }
  void accept();

  // Whether the pending request serves to freeze gates, which comes before all progress.
  [[nodiscard]] bool sampling() const { return sampler_.has_value(); }
  [[nodiscard]] double progress(double ofPendingRequest = 0) const {
    return cascade_.progress(ofPendingRequest);
  }

  void keepPreviews();
  std::optional<Preview> takePreview() { return previews_.take(); }

 private:
  const Picture& picture_;
  Workers& workers_;
  std::vector<PassSetup> setups_;
  Previews previews_;
  std::unique_ptr<Resampler> resampler_;
  Cascade cascade_;
  std::size_t sampledPasses_ = 0;
  std::optional<GateSampler> sampler_;
  Exchange exchange_;
};

}  // namespace kakudai
