#include "engine/transfers.h"

#include "engine/layers/shared/row_stage.h"
#include "kernels/planes.h"

namespace kakudai {

Stages loadGate(ValueId gate, int offset) {
  return listStages(std::make_unique<RowStage>(
      Operand{gate}, Rect{}, [offset](const Workspace& workspace, const FeatureMap& map, RowIndex row) {
        interleaveRow(&workspace.inference->gates[offset], {1, 1}, {}, map, row);
      }));
}

Stages storeOutput(const Operand& operand, Rect part, int offset) {
  return listStages(std::make_unique<RowStage>(
      operand, part, [offset](const Workspace& workspace, const FeatureMap& map, RowIndex row) {
        deinterleaveRow(map, &workspace.inference->output[offset], row);
      }));
}

}  // namespace kakudai
