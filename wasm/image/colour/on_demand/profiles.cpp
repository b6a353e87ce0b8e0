#include "image/colour/on_demand/profiles.h"

#include <algorithm>
#include <array>
#include <new>

#include "image/colour/png_colour.h"

namespace kakudai {
namespace {

// Light is (a·x + b)^gamma from x = d on, and c·x + f below it. The order is that of ICC's parameters.
struct Curve {
  double gamma = 1;
  double a = 1;
  double b = 0;
  double c = 0;
  double d = 0;
  double e = 0;
  double f = 0;
};

constexpr Curve kSrgbCurve{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};

Curve curveOf(const ColourCodes& codes) {
  Curve curve = kSrgbCurve;
  if (codes.transfer == 4) curve = {2.2};
  if (codes.transfer == 5) curve = {2.8};
  if (codes.transfer == 8) curve = {1};
  if (codes.transfer == 17) curve = {2.6, std::pow(52.37 / 48, 1 / 2.6)};
  if (codes.isFullRange) return curve;
  constexpr double kGain = 255.0 / 219;
  constexpr double kBlack = 16.0 / 255;
  return {.gamma = curve.gamma,
          .a = curve.a * kGain,
          .b = curve.b - curve.a * kGain * kBlack,
          .c = curve.c * kGain,
          .d = curve.d / kGain + kBlack,
          .f = -curve.c * kGain * kBlack};
}

struct Gamut {
  int code;
  const char* name;
  Chromaticities chromaticities;
};

// Table 2 of ITU-T H.273. Viewers take any other code as the first.
constexpr Gamut kGamuts[] = {
    {1, "sRGB", kSrgbChromaticities},
    {4, "BT.470 M", {0.31, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08}},
    {5, "BT.601 625", {0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06}},
    {6, "BT.601 525", {0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07}},
    {7, "SMPTE 240M", {0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07}},
    {8, "Generic film", {0.31, 0.316, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049}},
    {9, "BT.2020", {0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046}},
    {10, "CIE XYZ", {1.0 / 3, 1.0 / 3, 1, 0, 0, 1, 0, 0}},
    {11, "DCI-P3", {0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}},
    {12, "Display P3", {0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}},
    {22, "EBU 3213", {0.3127, 0.329, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077}},
};

Profile buildProfile(const std::string& name, const Chromaticities& xy, const Curve& curve) {
  // The simplest of Little CMS's kinds of curve that fits, as older viewers lack the others.
  const int kind = curve.f != 0 ? 5 : (curve.a != 1 ? 4 : 1);
  const std::array parameters{curve.gamma, curve.a, curve.b, curve.c, curve.d, curve.e, curve.f};
  const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> tone(
      cmsBuildParametricToneCurve(nullptr, kind, parameters.data()), cmsFreeToneCurve);
  const std::unique_ptr<cmsMLU, decltype(&cmsMLUfree)> description(cmsMLUalloc(nullptr, 1), cmsMLUfree);
  if (!tone || !description) throw std::bad_alloc();
  const std::array tones{tone.get(), tone.get(), tone.get()};
  const cmsCIExyY white{xy[0], xy[1], 1};
  const cmsCIExyYTRIPLE primaries{{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
  Profile profile(cmsCreateRGBProfile(&white, &primaries, tones.data()), cmsCloseProfile);
  cmsMLUsetASCII(description.get(), "en", "US", name.c_str());
  if (profile) cmsWriteTag(profile.get(), cmsSigProfileDescriptionTag, description.get());
  return profile;
}

}  // namespace

Profile openProfile(ByteView bytes) {
  return {bytes.empty() ? nullptr : cmsOpenProfileFromMem(bytes.data(), bytes.size()), cmsCloseProfile};
}

Profile profileOfCodes(const ColourCodes& codes) {
  const Gamut* gamut = std::ranges::find(kGamuts, codes.primaries, &Gamut::code);
  if (gamut == std::end(kGamuts)) gamut = kGamuts;
  const std::string curve = codes.hasSrgbCurve() ? "" : ", transfer " + std::to_string(codes.transfer);
  return buildProfile(gamut->name + curve, gamut->chromaticities, curveOf(codes));
}

Profile profileOf(const Metadata& metadata) {
  if (const auto codes = colourCodesOf(metadata)) return profileOfCodes(*codes);
  if (metadata.profileSpace() != ProfileSpace::None) return openProfile(metadata.profile);
  const PngColour png(metadata);
  return buildProfile("Calibrated RGB", png.chromaticities.value_or(kSrgbChromaticities),
                      png.gamma ? Curve{*png.gamma} : kSrgbCurve);
}

ByteBuffer makeProfile(const Metadata& metadata) {
  if (const auto codes = colourCodesOf(metadata); codes && codes->isHdr()) return {};
  const Profile profile = profileOf(metadata);
  cmsUInt32Number length = 0;
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &length) == 0) return {};
  ByteBuffer bytes(length);
  if (cmsSaveProfileToMem(profile.get(), bytes.data(), &length) == 0) throw std::bad_alloc();
  // The header's date is the present, which would make a job's bytes differ from run to run.
  constexpr std::size_t kDateOffset = 24;
  constexpr std::array<std::uint8_t, 12> kStartOf2020{2020 / 256, 2020 % 256, 0, 1, 0, 1};
  std::ranges::copy(kStartOf2020, &bytes[kDateOffset]);
  return bytes;
}

Transform makeTransform(const Profile& from, cmsUInt32Number format, const Profile& to,
                        cmsUInt32Number resultFormat, cmsUInt32Number flags) {
  // Browsers take the perceptual intent too.
  return {from ? cmsCreateTransform(from.get(), format, to.get(), resultFormat, INTENT_PERCEPTUAL, flags)
               : nullptr,
          cmsDeleteTransform};
}

}  // namespace kakudai
