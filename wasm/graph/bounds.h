#pragma once

#include <cstdint>

// What a model file may ask for. ESRGAN, the largest network in common use, has 1,100 nodes and 17 million
// weights, and needs 8 KiB and 18 million multiply-adds for an input pixel.
namespace kakudai::bounds {

constexpr int nodes = 20'000;
constexpr int nodeInputs = 64;
constexpr int channels = 4096;
constexpr int channelShares = 250'000;  // a GPU takes at most 65,535 vectors in one dispatch
constexpr int kernel = 31;
constexpr int factor = 16;  // of a stride, a shuffle, a resize and the whole network
constexpr int multiple = 64;
constexpr int context = 128;
constexpr int side = 1 << 20;
constexpr std::int64_t weights = 64'000'000;
constexpr double bytesPerPixel = 64 << 10;
constexpr double multiplyAddsPerPixel = 100e6;

}  // namespace kakudai::bounds
