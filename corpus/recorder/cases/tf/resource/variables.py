"""Making, reading and assigning variables."""

from functools import partial
from typing import Any

import tensorflow as tf

from assay.ir.elements import bf16, c64, f16, f32, f64, i8, i32, i64, string
from recorder.case import derived
from recorder.cases.tf.resource._variables import after, handle_to, raw, read, reference, variable
from recorder.tf import graph, program
from recorder.values import ramp, uniform

ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"


def aliases(x: Any) -> Any:
    written = raw.AssignVariableOp(resource=handle_to("v", x.dtype), value=x)
    others = [("v", ""), ("v", "localhost"), ("v", "other"), ("w", "")]
    return after(written, lambda: [raw.VarIsInitializedOp(resource=handle_to(n, x.dtype, c)) for n, c in others])


def anonymous(x: Any) -> Any:
    first, second = variable(x, ANONYMOUS), variable(-x, ANONYMOUS)
    return read(first), read(second)


def snapshots(x: Any) -> Any:
    handle = variable(x)
    before = read(handle, x.dtype)
    raw.AssignAddVariableOp(resource=handle, value=x)
    return before, read(handle, x.dtype), x


def reassigned(x: Any, y: Any, validate: bool = False) -> Any:
    handle = variable(x)
    raw.AssignVariableOp(resource=handle, value=y, validate_shape=validate)
    return read(handle, y.dtype), raw.VariableShape(input=handle, out_type=tf.int64)


program("VarHandleOp", "aliases_by_container_and_name", aliases, 1.0)
program("VarHandleOp", "anonymous_ones_differ", anonymous, [1.0, 2.0])
program("VarIsInitializedOp", "fresh", lambda: raw.VarIsInitializedOp(resource=handle_to("v", tf.int32)))
program("ReadVariableOp", "is_a_snapshot", snapshots, [1.0, 2.0], form=["raw", "functional"])
program("ReadVariableOp", "uninitialized", lambda: read(handle_to("v", tf.float32)), error=True)
program("AssignVariableOp", "changes_rank", reassigned, string("a"), ramp(string, 2, 2))
program("AssignVariableOp", "validates_shape", partial(reassigned, validate=True), [1], [1, 2], error=True)
program("VariableShape", "empty", lambda x: raw.VariableShape(input=variable(x)), ramp(f32, 2, 0))
program("VariableShape", "uninitialized", lambda: raw.VariableShape(input=handle_to("v", tf.float32)), error=True)


def changed(op: str, x: Any, y: Any) -> Any:
    handle = variable(x)
    getattr(raw, op)(resource=handle, value=y)
    return read(handle, x.dtype)


def changed_by_reference(op: str, x: Any, y: Any) -> Any:
    return getattr(raw, op)(ref=reference(x), value=y)


for name in ("AssignAdd", "AssignSub"):
    change = partial(changed, f"{name}VariableOp")
    for t in (f16, bf16, f64, c64, i64):
        program(f"{name}VariableOp", f"{t}", change, uniform(t, 3), uniform(t, 3), exact=True)
    program(f"{name}VariableOp", "wraps", change, i8([127, -128]), i8([100, 100]))
    program(f"{name}VariableOp", "does_not_broadcast", change, [1, 2], 1, error=True)
    graph(name, "vector", partial(changed_by_reference, name), [1.5, 2], [3.0, -4], exact=True)
    graph(name, "wrong_shape", partial(changed_by_reference, name), [1, 2], [1], shapes=[[2], [None]], error=True)


def destroyed(x: Any, strict: bool = False) -> Any:
    handle = variable(x)
    raw.DestroyResourceOp(resource=handle)
    raw.DestroyResourceOp(resource=handle, ignore_lookup_error=not strict)
    gone = raw.VarIsInitializedOp(resource=handle)
    raw.AssignVariableOp(resource=handle, value=-x)
    return gone, read(handle)


def counted(start: Any) -> Any:
    handle = variable(start)
    return [raw.ResourceCountUpTo(resource=handle, limit=3, T=start.dtype) for _ in range(2)], read(handle, start.dtype)


def without_copies(x: Any) -> Any:
    handle = variable(x)
    raw.DisableCopyOnRead(resource=handle)
    return read(handle)


def locked(x: Any) -> Any:
    released = raw.ConsumeMutexLock(mutex_lock=raw.MutexLock(mutex=raw.MutexV2(shared_name="m")))
    return after(released, lambda: -x)


program("DestroyResourceOp", "then_assigned", destroyed, 1.0)
program("DestroyResourceOp", "twice", partial(destroyed, strict=True), 1.0, error=True)
program("ResourceCountUpTo", "below_limit", counted, i64(1))
program("ResourceCountUpTo", "at_limit", counted, i32(2), error=True)
program("DisableCopyOnRead", "keeps_value", without_copies, 2.0)
program("MutexLock", "released", locked, 2)


def shared(make: Any, x: Any) -> Any:
    first, second, private = (make(shape=[2], dtype=x.dtype, shared_name=name) for name in ("s", "s", ""))
    return after(raw.Assign(ref=first, value=x), lambda: (second + 1, raw.IsVariableInitialized(ref=private)))


def assigned(x: Any, y: Any, validate: bool) -> Any:
    return raw.Assign(ref=reference(x), value=y, validate_shape=validate)


def temporary(x: Any) -> Any:
    ref = raw.Assign(ref=raw.TemporaryVariable(shape=[2], dtype=x.dtype, var_name="t"), value=x)
    return raw.DestroyTemporaryVariable(ref=raw.AssignAdd(ref=ref, value=x), var_name="t")


graph("Variable", "shared_name", partial(shared, raw.Variable), [1, 2])
graph("VariableV2", "shared_name", partial(shared, raw.VariableV2), [1, 2])
graph("VariableV2", "uninitialized", lambda x: x + raw.VariableV2(shape=[], dtype=x.dtype), 1.0, error=True)
graph("Assign", "strings", partial(assigned, validate=True), string(["a"]), string(["b"]))
graph("Assign", "validates_shape", partial(assigned, validate=True), [1], [1, 2], shapes=[[1], [None]], error=True)
graph("IsVariableInitialized", "assigned", lambda x: raw.IsVariableInitialized(ref=reference(x)), 1)
graph("CountUpTo", "below_limit", lambda x: raw.CountUpTo(ref=reference(x), limit=3), 2)
graph("CountUpTo", "at_limit", lambda x: raw.CountUpTo(ref=reference(x), limit=3), 3, error=True)
graph("TemporaryVariable", "accumulates", temporary, [1, 2])

derived(
    "MlirLocalVarOp",
    "each_is_new",
    """func.func @main(%x: tensor<i32>, %y: tensor<i32>) -> tensor<i32> {
  %0 = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<i32>>>
  %1 = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<i32>>>
  "tf.AssignVariableOp"(%0, %x) : (tensor<!tf_type.resource<tensor<i32>>>, tensor<i32>) -> ()
  "tf.AssignVariableOp"(%1, %y) : (tensor<!tf_type.resource<tensor<i32>>>, tensor<i32>) -> ()
  %2 = "tf.ReadVariableOp"(%0) : (tensor<!tf_type.resource<tensor<i32>>>) -> tensor<i32>
  return %2 : tensor<i32>
}""",
    1,
    2,
    how="each op makes a variable of its own, so the first still holds x",
    expect=[1],
)
