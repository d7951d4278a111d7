"""Models whose results follow from arithmetic."""

from pathlib import Path

import numpy as np
from ir import Graph, element

ROOT = Path(__file__).parents[2]
DIGITS = ROOT / "examples" / "digits.xml"


class Net(Graph):
    def named(self, value, names):
        self._layers[value.layer].find(f"output/port[@id='{value.port}']").set("names", names)
        return value

    def input(self, name, type_name, shape):
        return self.named(self.declare(type_name, shape), name)

    def finish(self, folder, **outputs):
        for name, value in outputs.items():
            self.result(self.named(value, name))
        self.save(folder / "model.xml")
        return folder / "model.xml"


def sum_and_difference(folder):
    net = Net()
    a, b = net.input("a,first", "f32", ["?"]), net.input("b", "f32", ["?"])
    return net.finish(
        folder, sum=net.layer("Add-1", a, b), difference=net.layer("Subtract-1", a, b)
    )


def scale(folder, factor=2.0, shape=("?",)):
    net = Net()
    return net.finish(folder, y=net.layer("Multiply-1", net.input("x", "f32", shape), [factor]))


def convert(folder, source, destination):
    net = Net()
    x = net.input("x", source, ["?"])
    return net.finish(folder, y=net.layer("Convert-1", x, destination_type=destination))


def reverse_strings(folder):
    net = Net()
    return net.finish(folder, y=net.layer("Gather-8", net.input("x", "string", [2]), [1, 0], 0))


def running_total(folder, shape=(2,)):
    """Two variables: the total of the inputs so far, and the number of runs."""
    net = Net()
    steps = {"total": net.input("x", "f32", shape), "runs": net.const(1.0)}
    outputs = {}
    for name, step in steps.items():
        old = net.layer("ReadValue-3", np.zeros(shape, np.float32), variable_id=name)
        outputs[name] = net.layer("Add-1", old, step)
        net.layer("Assign-3", outputs[name], variable_id=name)
    return net.finish(folder, **outputs)


def count_up(folder):
    """A loop that adds 1 to 0, as often as its input says."""
    net = Net()
    body = Graph(net)
    count = body.declare("i64", [])
    next_count = body.result(body.layer("Add-1", count, np.int64(1)))
    goes_on = body.result(body.const(True))
    ports = element(
        "port_map",
        element("input", external_port_id=2, internal_layer_id=count.layer),
        element("output", external_port_id=3, internal_layer_id=next_count),
        element(
            "output", external_port_id=-1, internal_layer_id=goes_on, purpose="execution_condition"
        ),
    )
    edge = element("edge", **{"from-layer": next_count, "to-layer": count.layer})
    parts = [ports, element("back_edges", edge), body.xml("body")]
    passes = net.input("passes", "i64", [])
    return net.finish(folder, count=net.layer("Loop-5", passes, True, 0, xml=parts))


def product(folder, size):
    """x times twice the identity, with enough work to be shared between threads."""
    net = Net()
    x = net.input("x", "f32", [size, size])
    return net.finish(folder, y=net.layer("MatMul-1", x, 2 * np.eye(size, dtype=np.float32)))
