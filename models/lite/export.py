"""Writes a checkpoint's averaged weights as an ONNX model with float16 storage."""

import argparse
from pathlib import Path

import onnx
import torch
from network import Network, interpolation_kernel
from onnx import TensorProto, helper, numpy_helper
from recipes import RECIPES
from torch import Tensor

OPSET = 13
IR_VERSION = 7


class GraphBuilder:
    """Each method adds to the graph and returns the name of the value that it made."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[TensorProto] = []

    def node(self, operator: str, inputs: list[str], **attributes: int | str | list[int]) -> str:
        name = f"{operator.lower()}{len(self.nodes)}"
        node = helper.make_node(operator, inputs, [name], name)
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        self.nodes.append(node)
        return name

    def constant(self, values: Tensor) -> str:
        name = f"constant{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(values.contiguous().numpy(), name))
        return name

    def weights(self, values: Tensor) -> str:
        return self.node("Cast", [self.constant(values.half())], to=TensorProto.FLOAT)

    def convolution(self, source: str, kernel: Tensor, bias: Tensor) -> str:
        inputs = [source, self.weights(kernel), self.weights(bias)]
        return self.node("Conv", inputs, kernel_shape=[3, 3])

    def crop(self, source: str, margin: int) -> str:
        starts_ends_axes = torch.tensor([[margin, margin], [-margin, -margin], [2, 3]])
        return self.node("Slice", [source, *map(self.constant, starts_ends_axes)])


def to_onnx(network: Network) -> onnx.ModelProto:
    builder = GraphBuilder()
    *body, (tail, tail_bias) = network.convolutions()
    features = "x"
    for convolution, slopes in zip(body, network.slopes(), strict=True):
        features = builder.convolution(features, *convolution)
        features = builder.node("PRelu", [features, builder.weights(slopes[:, None, None])])
    # The last convolution does the interpolation too, which lets the engine fuse the pixel shuffle into it.
    joined = builder.node("Concat", [features, builder.crop("x", network.shape.context - 1)], axis=1)
    subpixels = builder.convolution(joined, torch.cat([tail, interpolation_kernel()], 1), tail_bias)
    builder.node("DepthToSpace", [subpixels], blocksize=2, mode="CRD")
    builder.nodes[-1].output[0] = "y"

    small = helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 3, "height", "width"])
    large = helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, 3, "y_height", "y_width"])
    graph = helper.make_graph(builder.nodes, "kakudai", [small], [large], builder.initializers)
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=RECIPES)
    parser.add_argument("checkpoint", type=Path)
    args = parser.parse_args()
    network = Network(RECIPES[args.model].shape).requires_grad_(False)
    network.load_state_dict(torch.load(args.checkpoint)["average"])
    model = to_onnx(network)
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, Path(__file__).parents[1] / f"{args.model}.onnx")


if __name__ == "__main__":
    main()
