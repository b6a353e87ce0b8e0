#pragma once

#include "gpu/layers/layer.h"

namespace kakudai::gpu {

// A view of the upload or the download, which hold [image][channel][y][x] floats.
View planesView(int offset, Size size, int channels);

// Moves values between the arena and the device's other buffers.
class Transfers {
 public:
  explicit Transfers(Library& library);

  void loadGate(Recorder& recorder, ValueId gate, std::span<const float> values) const;
  // Into the download as planes, `offset` floats after the status.
  void store(Recorder& recorder, const Operand& operand, Rect part, int offset) const;
  // The same for three channels, as one word a pixel.
  void storePacked(Recorder& recorder, const Operand& operand, Rect part) const;
  // `offset` counts vectors in the buffer of strips. Columns left of the map's edge are not copied, but have
  // their places there, because the neighbouring tile may have them.
  void takeStrip(Recorder& recorder, ValueId value, Rect strip, int offset) const;
  void leaveStrip(Recorder& recorder, ValueId value, Rect strip, int offset) const;

 private:
  int load_;
  int store_;
  int storePacked_;
  int take_;
  int leave_;
};

// Uploads the part of the input that the schedule reads. Call it before anything else is uploaded.
void uploadInput(Recorder& recorder, const Inference& inference);

}  // namespace kakudai::gpu
