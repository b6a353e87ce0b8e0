#include "image/colour/on_demand/srgb_converter.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <utility>
#include <vector>

#include "image/colour/on_demand/profiles.h"
#include "image/colour/on_demand/tone_map.h"
#include "image/colour/on_demand/usual_press.h"

namespace kakudai {
namespace {

using Mapping = SrgbConverter::Mapping;
using Words = std::vector<std::uint16_t>;

// Empty where the transform is null.
Mapping mappingOf(Transform made) {
  if (!made) return {};
  return [transform = std::shared_ptr<void>(std::move(made))](auto in, auto out) {
    cmsDoTransform(transform.get(), in.data(), out.data(), out.size() / 3);
  };
}

// By default Little CMS resamples a 16-bit transform to a coarse table, which is many levels off where
// colours leave sRGB.
Mapping exactMapping(const Profile& profile, cmsUInt32Number format) {
  return mappingOf(makeTransform(profile, format, profileOfCodes({}), TYPE_RGB_16, cmsFLAGS_NOOPTIMIZE));
}

// For samples that have only 8 bits, Little CMS has a way through tables that is many times as fast.
Mapping byteMapping(const Profile& profile) {
  Transform made = makeTransform(profile, TYPE_RGB_8, profileOfCodes({}), TYPE_RGB_8);
  if (!made) return {};
  return [transform = std::shared_ptr<void>(std::move(made))](auto in, auto out) {
    ByteBuffer bytes(in.size());
    std::ranges::transform(in, bytes.begin(), toByte);
    cmsDoTransform(transform.get(), bytes.data(), bytes.data(), bytes.size() / 3);
    std::ranges::transform(bytes, out.begin(), [](int byte) { return 257 * byte; });
  };
}

// A grey profile is one curve. Decoders may give its picture as RGB, so it is applied to each channel.
Mapping greyMapping(const Profile& profile) {
  const Mapping toRgb = exactMapping(profile, TYPE_GRAY_16);
  if (!toRgb) return {};
  Words curve(kFull + 1);
  std::iota(curve.begin(), curve.end(), 0);
  Words rgb(3 * curve.size());
  toRgb(curve, rgb);
  for (std::size_t grey = 0; grey < curve.size(); ++grey) curve[grey] = rgb[3 * grey + 1];
  return [curve = std::move(curve)](auto in, auto out) {
    std::ranges::transform(in, out.begin(), [&](std::uint16_t sample) { return curve[sample]; });
  };
}

Mapping toneMapping(const ColourCodes& codes, const Metadata& metadata) {
  return [toneMap = ToneMap(codes, metadata)](auto in, auto out) {
    std::ranges::copy(in, out.begin());
    toneMap.apply(out);
  };
}

Mapping profileMapping(const Metadata& metadata, int depth) {
  const Profile profile = profileOf(metadata);
  if (!profile) return {};
  if (cmsGetColorSpace(profile.get()) == cmsSigGrayData) return greyMapping(profile);
  const bool hasTables = cmsIsCLUT(profile.get(), INTENT_PERCEPTUAL, LCMS_USED_AS_INPUT) != 0;
  return depth == 8 && !hasTables ? byteMapping(profile) : exactMapping(profile, TYPE_RGB_16);
}

// The many profiles of sRGB differ by their rounding, which is no reason to touch a sample.
bool changesColours(const Mapping& mapping) {
  constexpr std::array kLevels{0, 8, 32, 64, 128, 192, 255};
  constexpr int kTolerance = 2 * 257;
  Words probe;
  for (const int red : kLevels) {
    for (const int green : kLevels) {
      for (const int blue : kLevels) {
        for (const int level : {red, green, blue}) probe.push_back(257 * level);
      }
    }
  }
  Words mapped(probe.size());
  mapping(probe, mapped);
  return !std::ranges::equal(probe, mapped, [](int a, int b) { return std::abs(a - b) <= kTolerance; });
}

std::pair<Conversion, Mapping> chooseMapping(const Metadata& metadata, int depth) {
  if (metadata.model == ColourModel::Lab) {
    const Profile lab(cmsCreateLab4Profile(nullptr), cmsCloseProfile);
    return {Conversion::FromModel, exactMapping(lab, TYPE_Lab_16)};
  }
  if (metadata.model == ColourModel::Cmyk) {
    const Mapping own = mappingOf(
        makeTransform(openProfile(metadata.profile), TYPE_CMYK_16, profileOfCodes({}), TYPE_RGB_16));
    if (own) return {Conversion::FromModel, own};
    return {Conversion::FromInksWithoutProfile, printOnUsualPress};
  }
  if (const auto codes = colourCodesOf(metadata); codes && codes->isHdr())
    return {Conversion::ToneMap, toneMapping(*codes, metadata)};
  const Mapping mapping = profileMapping(metadata, depth);
  if (mapping && changesColours(mapping)) return {Conversion::FromColourSpace, mapping};
  return {Conversion::None, [](auto in, auto out) { std::ranges::copy(in, out.begin()); }};
}

}  // namespace

SrgbConverter::SrgbConverter(const SampleLayout& layout, const Metadata& metadata)
    : layout_(layout),
      colours_(metadata.model == ColourModel::Cmyk ? 4 : (layout.channels < 3 ? 1 : 3)),
      hasAlpha_(layout.channels > colours_) {
  std::tie(conversion_, mapping_) = chooseMapping(metadata, layout.depth);
}

ByteBuffer SrgbConverter::convert(ByteView samples) const {
  const std::size_t count = samples.size() / layout_.pixelBytes();
  ByteBuffer result(count * resultChannels() * layout_.depth / 8);
  if (layout_.depth == 8) {
    convertPixels(samples.data(), count, result.data());
  } else {
    convertPixels(reinterpret_cast<const std::uint16_t*>(samples.data()), count,
                  reinterpret_cast<std::uint16_t*>(result.data()));
  }
  return result;
}

template <typename Sample>
void SrgbConverter::convertPixels(const Sample* in, std::size_t count, Sample* out) const {
  constexpr int kWiden = sizeof(Sample) == 1 ? 257 : 1;
  const auto narrow = [](std::uint16_t word) -> Sample { return sizeof(Sample) == 1 ? toByte(word) : word; };
  const bool isGrey = colours_ == 1;
  const int channels = layout_.channels;
  const int mapped = isGrey ? 3 : colours_;
  Words colours(count * mapped);
  for (std::size_t pixel = 0; pixel < count; ++pixel) {
    for (int channel = 0; channel < mapped; ++channel)
      colours[pixel * mapped + channel] = kWiden * in[pixel * channels + (isGrey ? 0 : channel)];
  }
  Words rgb(count * 3);
  mapping_(colours, rgb);
  for (std::size_t pixel = 0; pixel < count; ++pixel) {
    if (!isGrey) *out++ = narrow(rgb[3 * pixel]);
    *out++ = narrow(rgb[3 * pixel + 1]);
    if (!isGrey) *out++ = narrow(rgb[3 * pixel + 2]);
    if (hasAlpha_) *out++ = in[pixel * channels + colours_];
  }
}

}  // namespace kakudai
