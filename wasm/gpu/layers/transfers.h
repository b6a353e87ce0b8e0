#pragma once

#include "gpu/layers/layer.h"

namespace kakudai::gpu {

// Moves values between the arena and the device's other buffers.
class Transfers {
 public:
  explicit Transfers(Library& library);

  void loadGate(Recorder& recorder, ValueId gate, std::span<const float> values) const;
  // Into the download, as planes from this float on.
  void store(Recorder& recorder, const Operand& operand, Rect part, int offset) const;
  // A strip is at this vector among the strips. It may start before its map, and keeps room for that.
  void takeStrip(Recorder& recorder, ValueId value, Rect strip, int offset) const;
  void leaveStrip(Recorder& recorder, ValueId value, Rect strip, int offset) const;

 private:
  int load_;
  int store_;
  int take_;
  int leave_;
};

// Uploads what the schedule reads of the input, which must come first.
void uploadInput(Recorder& recorder, const Inference& inference);

}  // namespace kakudai::gpu
