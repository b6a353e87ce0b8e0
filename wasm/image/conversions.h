#pragma once

#include "image/samples.h"

// From samples as files store them to those of a picture.
namespace kakudai {

// Channels that are added repeat grey, or are opaque. Colour must not be dropped unless it is grey.
ByteBuffer withChannelsOf(const SampleLayout& layout, ByteView samples, int channels);

// Stretches samples that use only their lowest `bits`.
void fillDepth(Samples& samples, int bits);

void unpremultiply(Samples& samples);

}  // namespace kakudai
