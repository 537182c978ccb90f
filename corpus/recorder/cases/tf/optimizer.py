"""One step of each optimizer: dense and sparse, on resource variables and on references."""

from functools import partial
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from assay.ir.elements import Element, c64, f16, f32, f64, i64
from recorder.cases.tf.resource._variables import after, raw, read, reference, variable
from recorder.tf import graph, program
from recorder.values import uniform

DENSE = "AdaMax Adam AdamWithAmsgrad AddSign GradientDescent PowerSign"
SPARSE_TOO = (
    "Adadelta Adagrad AdagradDA AdagradV2 CenteredRMSProp Ftrl FtrlV2 KerasMomentum Momentum ProximalAdagrad "
    "ProximalGradientDescent RMSProp"
)
SCALARS = {
    "alpha": 0.3,
    "beta": 0.8,
    "beta1": 0.9,
    "beta1_power": 0.81,
    "beta2": 0.95,
    "beta2_power": 0.9,
    "epsilon": 0.01,
    "l1": 0.7,
    "l2": 0.2,
    "l2_shrinkage": 0.15,
    "logbase": 0.6,
    "lr": 0.4,
    "lr_power": -0.5,
    "momentum": 0.7,
    "rho": 0.85,
    "sign_decay": 0.5,
}
# The variables that may be negative. The others are sums of squares.
SIGNED = {"var", "m", "mg", "mom", "linear", "gradient_accumulator"}


def step(op: str, names: list[str], attributes: dict[str, Any], *values: Any) -> Any:
    """Applies the op to variables that start with these values, and reads them all."""
    slots = [a.name for a in op_def_registry.get(op).input_arg if a.is_ref or a.type == tf.resource]
    operands = dict(zip(names, values, strict=True))
    resources = op.startswith("Resource")
    for name in slots:
        operands[name] = variable(operands[name], name) if resources else reference(operands[name])
    return after(
        getattr(raw, op)(**operands, **attributes),
        lambda: [read(operands[name], values[0].dtype) if resources else tf.identity(operands[name]) for name in slots],
    )


def define(op: str, name: str, t: Element = f32, *, error: bool = False, **changes: Any) -> None:
    """`changes` replace operands, or else are attributes."""
    operands = {}
    for operand in (argument.name for argument in op_def_registry.get(op).input_arg):
        if operand in changes:
            operands[operand] = changes.pop(operand)
        elif operand in SCALARS:
            operands[operand] = t(SCALARS[operand])
        elif operand in ("indices", "global_step"):
            operands[operand] = i64([2, 0, 2] if operand == "indices" else 2)
        elif operand in ("grad", "delta"):
            operands[operand] = uniform(t, 3, 2, low=-2, high=2)
        else:
            operands[operand] = uniform(t, 3, 2, low=-1, high=1) if operand in SIGNED else uniform(t, 3, 2, low=2)
    function = partial(step, op, list(operands), changes)
    shapes = [None] * len(operands) if error else None
    record = program if op.startswith("Resource") else graph
    record(op, name, function, *operands.values(), form="functional", shapes=shapes, error=error)


for rule in f"{DENSE} {SPARSE_TOO}".split():
    for kind in ("Apply", "SparseApply") if rule in SPARSE_TOO.split() else ("Apply",):
        define(f"Resource{kind}{rule}", "f32")
        if hasattr(raw, f"{kind}{rule}"):
            define(f"{kind}{rule}", "f64", f64)

for kind in ("ResourceApply", "ResourceSparseApply"):
    for rule in ("KerasMomentum", "Momentum"):
        define(f"{kind}{rule}", "nesterov", use_nesterov=True)
    for rule in ("Adagrad", "AdagradV2"):
        define(f"{kind}{rule}", "frozen_slots", update_slots=False)
    for rule in ("Ftrl", "FtrlV2"):
        define(f"{kind}{rule}", "scaled_linear", multiply_linear_by_lr=True, lr_power=f32(-0.3))
    for rule in ("AdagradDA", "ProximalAdagrad", "ProximalGradientDescent"):
        define(f"{kind}{rule}", "no_l1", l1=f32(0))
    define(f"{kind}Momentum", "wrong_gradient", grad=uniform(f32, 3, 1), error=True)
    define(f"{kind}Momentum", "wrong_slot", accum=uniform(f32, 2, 2), error=True)
    define(f"{kind}Momentum", "vector_rate", lr=f32([1, 2]), error=True)

for checked in ("ResourceApplyProximalAdagrad", "ResourceSparseApplyProximalAdagrad", "ResourceSparseApplyFtrl"):
    define(checked, "zero_rate", lr=f32(0), error=True)
    define(checked, "negative_l1", l1=f32(-1), error=True)
    define(checked, "negative_l2", l2=f32(-1), error=True)
define("ResourceSparseApplyFtrl", "positive_power", lr_power=f32(0.5), error=True)
define("ResourceSparseApplyFtrlV2", "negative_shrinkage", l2_shrinkage=f32(-1), error=True)
define("ResourceApplyFtrl", "checks_no_signs", l1=f32(-1), l2=f32(-1), lr_power=f32(0.5))
define("ResourceApplyAdam", "nesterov", use_nesterov=True)
define("ResourceApplyAdam", "complex", c64)
define("ResourceApplyGradientDescent", "f16", f16)
define("ResourceSparseApplyAdagrad", "past_end", indices=i64([0, 3, 1]), error=True)
