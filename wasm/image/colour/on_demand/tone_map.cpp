#include "image/colour/on_demand/tone_map.h"

#include <algorithm>
#include <cmath>
#include <new>

#include "image/colour/on_demand/profiles.h"
#include "image/colour/png_colour.h"
#include "image/pixels.h"

namespace kakudai {
namespace {

constexpr double kReferenceWhiteNits = 203;
// HLG's nominal display, and what most PQ pictures are graded for.
constexpr double kUsualPeakNits = 1000;
constexpr int kTableSteps = 4096;

// The constants of PQ and HLG are those of ITU-R BT.2100.
constexpr double kPqPeakNits = 10000;
constexpr double kM1 = 2610.0 / 16384;
constexpr double kM2 = 2523.0 / 32;
constexpr double kC1 = 3424.0 / 4096;
constexpr double kC2 = 2413.0 / 128;
constexpr double kC3 = 2392.0 / 128;

double nitsOfPq(double signal) {
  const double root = std::pow(signal, 1 / kM2);
  return kPqPeakNits * std::pow(std::max(root - kC1, 0.0) / (kC2 - kC3 * root), 1 / kM1);
}

double pqOfNits(double nits) {
  const double power = std::pow(nits / kPqPeakNits, kM1);
  return std::pow((kC1 + kC2 * power) / (1 + kC3 * power), kM2);
}

double sceneLightOfHlg(double signal) {
  if (signal <= 0.5) return signal * signal / 3;
  return (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

// The brightest pixel (cLLI) or else the mastering display (mDCV), where the file tells.
double peakNitsOf(const Metadata& metadata) {
  constexpr double kUnitsPerNit = 10000;
  const ByteView content = metadata.colourChunk("cLLI");
  const ByteView display = metadata.colourChunk("mDCV");
  double units = content.size() == 8 ? chunkNumber(content, 0) : 0;
  if (units == 0 && display.size() == 24) units = chunkNumber(display, 16);
  return units == 0 ? kUsualPeakNits : std::clamp(units / kUnitsPerNit, kReferenceWhiteNits, kPqPeakNits);
}

// BT.2390's EETF: in PQ's scale, nothing changes up to a knee, and a Hermite spline leads on to the limit.
double rollOff(double nits, double peakNits) {
  const double peak = pqOfNits(peakNits);
  const double limit = pqOfNits(kReferenceWhiteNits) / peak;
  const double knee = 1.5 * limit - 0.5;
  const double signal = pqOfNits(nits) / peak;
  if (signal <= knee || knee >= 1) return nits;
  const double t = (signal - knee) / (1 - knee);
  const double rest = 1 - t;
  return nitsOfPq(peak * (rest * rest * ((1 + 2 * t) * knee + t * (1 - knee)) + t * t * (3 - 2 * t) * limit));
}

double encodeSrgb(double light) {
  return light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

}  // namespace

template <typename Function>
ToneMap::Table::Table(Function function) : values_(kTableSteps + 2) {
  for (int step = 0; step < kTableSteps + 2; ++step)
    values_[step] = function(std::pow(std::min(1.0, 1.0 * step / kTableSteps), 2));
}

float ToneMap::Table::operator()(float x) const {
  const float place = std::sqrt(std::clamp(x, 0.0F, 1.0F)) * kTableSteps;
  const int step = static_cast<int>(place);
  return values_[step] + (place - step) * (values_[step + 1] - values_[step]);
}

ToneMap::ToneMap(const ColourCodes& codes, const Metadata& metadata)
    : isHlg_(codes.transfer == ColourCodes::kHlgTransfer),
      peakNits_(isHlg_ ? kUsualPeakNits : peakNitsOf(metadata)),
      lightOfSample_(kFull + 1),
      // A display of 1,000 nits raises the scene's luminance to the power of 1.2.
      hlgGain_([](double luminance) { return std::pow(luminance, 0.2); }),
      gain_([&](double light) {
        light = std::max(light, 1e-9);
        return rollOff(light * peakNits_, peakNits_) / kReferenceWhiteNits / light;
      }),
      srgbOfLight_([](double light) { return kFull * encodeSrgb(light); }) {
  for (int sample = 0; sample <= kFull; ++sample) {
    const double stored = 1.0 * sample / kFull;
    const double signal = codes.isFullRange ? stored : std::clamp((255 * stored - 16) / 219, 0.0, 1.0);
    lightOfSample_[sample] = isHlg_ ? sceneLightOfHlg(signal) : nitsOfPq(signal) / peakNits_;
  }
  constexpr std::uint8_t kLinear = 8;
  const Transform toSrgb =
      makeTransform(profileOfCodes({codes.primaries, kLinear}), TYPE_RGB_FLT,
                    profileOfCodes({ColourCodes::kSrgbPrimaries, kLinear}), TYPE_RGB_FLT);
  if (!toSrgb) throw std::bad_alloc();
  constexpr std::array<float, 9> kIdentity{1, 0, 0, 0, 1, 0, 0, 0, 1};
  cmsDoTransform(toSrgb.get(), kIdentity.data(), primaries_.data(), 3);
}

void ToneMap::apply(std::span<std::uint16_t> rgb) const {
  for (std::size_t at = 0; at < rgb.size(); at += 3) {
    const float red = lightOfSample_[rgb[at]];
    const float green = lightOfSample_[rgb[at + 1]];
    const float blue = lightOfSample_[rgb[at + 2]];
    const float display = isHlg_ ? hlgGain_(0.2627F * red + 0.678F * green + 0.0593F * blue) : 1;
    std::array<float, 3> light{};
    for (int channel = 0; channel < 3; ++channel) {
      light[channel] = display * (red * primaries_[0][channel] + green * primaries_[1][channel] +
                                  blue * primaries_[2][channel]);
    }
    const float brightest = std::ranges::max(light);
    const float gain = gain_(brightest) / std::max(brightest, 1.0F);
    for (int channel = 0; channel < 3; ++channel)
      rgb[at + channel] = toSample(srgbOfLight_(gain * light[channel]));
  }
}

}  // namespace kakudai
