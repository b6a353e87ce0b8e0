#pragma once

#include "graph/readers/checkpoint_file.h"

// What `torch.save` writes. Since PyTorch 1.6 that is a ZIP of a pickle and its storages. Before, it was five
// pickles, followed by the storages.
namespace kakudai::checkpoint {

bool isPytorch(std::string_view head);
// The tensors of its state dictionary, wherever training programs usually put that.
TensorTable readPytorch(const File& file);

}  // namespace kakudai::checkpoint
