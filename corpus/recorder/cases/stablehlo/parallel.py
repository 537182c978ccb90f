"""Collectives and transfers, on a grid of processes that interpreter.run_parallel starts."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from assay.ir import mlir
from assay.ir.elements import bf16, f32, i1, i8, i32, i64, ui32
from recorder.case import derived
from recorder.hlo import body, collective, on_grid, op, record, written
from recorder.values import ramp

TOKEN = "!stablehlo.token"


def channel(handle: int, kind: int = 0) -> str:
    return record("channel_handle", handle=handle, type=kind)


# Each way to number the processes of a 2x2 grid.
NUMBERINGS: dict[str, dict[str, Any]] = {
    "replicas": {"replica_groups": [[1, 0]]},
    "replicas_together": {"replica_groups": [[0], [1]], "channel_handle": channel(1)},
    "devices": {"replica_groups": [[3, 0], [1, 2]], "channel_handle": channel(1), "use_global_device_ids": None},
}
SUM = [body("add", i32)]
for case, groups in NUMBERINGS.items():
    x = ramp(i32, 4, 2, 2)
    collective("all_gather", case, x, grid=(2, 2), result=(2, 4), all_gather_dim=1, **groups)
    collective("all_reduce", case, x, grid=(2, 2), regions=SUM, **groups)
    collective("reduce_scatter", case, x, grid=(2, 2), result=(1, 2), regions=SUM, scatter_dimension=0, **groups)
WHOLE: dict[str, Any] = {"replica_groups": [[0, 1]], "channel_handle": channel(1)}
collective(
    "all_gather",
    "whole_grid",
    ramp(i8, 4, 1),
    grid=(2, 2),
    result=(4,),
    all_gather_dim=0,
    **WHOLE,
    how="the specification lists a group partition by partition; XLA lists it replica by replica",
    expect=[i8([[1, 3, 2, 4]] * 4)],
)
PAIR: dict[str, Any] = {"replica_groups": [[0, 1]]}
collective(
    "all_gather", "two", ramp(f32, 2, 1), ramp(i1, 2, 2), result=[(2,), "tensor<4xi1>"], all_gather_dim=0, **PAIR
)
collective("all_reduce", "ragged", ramp(i32, 3, 2), regions=SUM, replica_groups=[[2, 0], [1, -1]])
collective(
    "all_reduce",
    "two",
    ramp(i32, 2, 2),
    ramp(i32, 2, 1, 3),
    result=[(2,), (1, 3)],
    regions=[body("multiply", i32)],
    **PAIR,
)
collective(
    "all_reduce",
    "widens",
    bf16([[256], [1]]),
    result=f32,
    regions=[body("add", f32)],
    **PAIR,
    how="the sum is taken in the body's type, where 257 exists",
    expect=[f32([[257], [257]])],
)
collective("all_reduce", "no_groups", ramp(i32, 3, 1), regions=SUM, replica_groups=np.zeros((0, 0), np.int64))
collective("cross-replica-sum", "groups", ramp(f32, 4, 2), replica_groups=[[0, 2], [1, 3]])
op("all_reduce", "alone", ramp(i32, 2), regions=SUM, replica_groups=[[0]])
op("all_gather", "alone", ramp(f32, 2), result=(2,), all_gather_dim=0, replica_groups=[[0]])

CHANNELS: dict[str, dict[str, Any]] = {"replicas": {}, "partitions": {"channel_handle": channel(1)}}
for case, extra in CHANNELS.items():
    x = ramp(i64, 4, 2, 2)
    swap: dict[str, Any] = {"split_dimension": 1, "concat_dimension": 0, "split_count": 2}
    collective("all_to_all", case, x, grid=(2, 2), result=(4, 1), replica_groups=[[1, 0]], **swap, **extra)
    roots = [1, 1, 3, 3] if extra else [2, 3, 2, 3]
    how = "each group gets the operand of its first process"
    collective(
        "collective_broadcast", case, x, grid=(2, 2), replica_groups=[[1, 0]], **extra, how=how, expect=[x[roots]]
    )
    collective("collective_permute", case, x, grid=(2, 2), source_target_pairs=[[1, 0]], **extra)
collective("all_to_all", "one_axis", ramp(f32, 2, 4), split_dimension=0, concat_dimension=0, split_count=2, **PAIR)
collective(
    "mhlo.all_to_all",
    "operands",
    i32([[1], [2]]),
    i32([[3], [4]]),
    **PAIR,
    how="operand i goes to replica i, and result i comes from it",
    expect=[i32([[1], [3]]), i32([[2], [4]])],
)
collective(
    "collective_broadcast",
    "others_get_zeros",
    f32([1, 2, 3, 4]),
    replica_groups=[[2, 1]],
    how="a process in no group gets zeros",
    expect=[f32([0, 3, 3, 0])],
)
collective("collective_permute", "ring", ramp(f32, 3, 2), source_target_pairs=[[0, 1], [1, 2], [2, 0]])
op("collective_permute", "to_itself", ramp(f32, 2), source_target_pairs=[[0, 0]])

X = i32([[1, 2], [10, 20]])
ROOTS: dict[str, Any] = {"has_dynamic_root": None, "result": (2,), **PAIR}
collective("collective_broadcast", "root", X, i32([[1], [1]]), **ROOTS, how="replica 1 is the root", expect=[X[[1, 1]]])
collective("collective_broadcast", "no_such_root", X, i32([[2], [2]]), **ROOTS, how="a pair has no root 2", error=True)
HOW = "the root gets the sum, and the others zeros"
collective("collective_reduce", "first", X, regions=SUM, mhlo=False, **PAIR, how=HOW, expect=[i32([[11, 22], [0, 0]])])
collective(
    "collective_reduce", "root", X, i32([[1], [1]]), regions=SUM, **ROOTS, how=HOW, expect=[i32([[0, 0], [11, 22]])]
)
for name in ("replica_id", "partition_id"):
    collective(name, "grid", grid=(2, 3), result=mlir.type_of(ui32(0)))
    op(name, "alone", result=mlir.type_of(ui32(0)))

T = "tensor<2xi32>"


def process(name: str, *steps: str) -> str:
    """A function of %v0 in which each step may use %token, and the last value so far as %in, to make %out."""
    lines = [f'%token = "stablehlo.after_all"() : () -> {TOKEN}']
    last = "%v0"
    for index, step in enumerate(steps, 1):
        lines.append(
            re.sub(r"%(sent|future)", rf"%\g<1>{index}", step.replace("%in", last).replace("%out", f"%v{index}"))
        )
        last = f"%v{index}" if "%out" in step else last
    return f"func.func @{name}(%v0: {T}) -> {T} {{\n  " + "\n  ".join([*lines, f"return {last} : {T}"]) + "\n}"


def send(handle: int, extra: str = "") -> str:
    attributes = f"channel_handle = {channel(handle, 1)}{extra}"
    return f'%sent = "stablehlo.send"(%in, %token) {{{attributes}}} : ({T}, {TOKEN}) -> {TOKEN}'


def recv(handle: int, extra: str = "") -> str:
    attributes = f"channel_handle = {channel(handle, 1)}{extra}"
    return f'%out, %sent = "stablehlo.recv"(%token) {{{attributes}}} : ({TOKEN}) -> ({T}, {TOKEN})'


def two_processes(first: Sequence[str], second: Sequence[str]) -> str:
    return on_grid(
        process("first", *first) + "\n" + process("second", *second), [["first"], ["second"]], list(X), [T, T]
    )


DOUBLE = f'%out = "stablehlo.add"(%in, %in) : ({T}, {T}) -> {T}'
GROUPS = "replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>"
BROADCAST = f'%out = "stablehlo.collective_broadcast"(%in) {{{GROUPS}}} : ({T}) -> {T}'
HALVES = "split_dimension = 0, concat_dimension = 0, split_count = 2"
SWAP = f'%out = "stablehlo.all_to_all"(%in) {{{HALVES}, {GROUPS}}} : ({T}) -> {T}'
written("send", "there_and_back", two_processes([send(1), recv(2)], [recv(1), DOUBLE, send(2)]), *X, on="interpreter")
written("recv", "in_order", two_processes([recv(1), recv(1)], [send(1), DOUBLE, send(1)]), *X, on="interpreter")
PAIRS = ", source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>"
derived(
    "recv",
    "pairs",
    two_processes(*[[send(1, PAIRS), recv(1, PAIRS)]] * 2),
    *X,
    how="only replica 0 sends, and a replica that is no target gets zeros",
    expect=[i32([0, 0]), X[0]],
)
for name, case, first, second, how in [
    ("recv", "deadlock", [recv(1), send(2)], [recv(2), send(1)], "each process waits for the other"),
    ("send", "never_received", [send(1)], [], "no process receives on the channel"),
    ("collective_broadcast", "deadlock", [BROADCAST], [], "the second process ends without joining"),
    ("all_to_all", "meets_another_op", [SWAP], [BROADCAST], "the processes are in different ops"),
]:
    derived(name, case, two_processes(first, second), *X, how=how, error=True)
derived("recv", "alone", process("main", recv(1)), X[0], how="nothing is ever sent", error=True)

INFEED = f'%out, %sent = "stablehlo.infeed"(%token) : ({TOKEN}) -> ({T}, {TOKEN})'
OUTFEED = f'%sent = "stablehlo.outfeed"(%in, %token) : ({T}, {TOKEN}) -> {TOKEN}'
FEEDS = "".join(
    f"func.func @feed{n}() -> {T} {{\n  %0 = stablehlo.constant dense<{n}> : {T}\n  return %0 : {T}\n}}\n"
    for n in (5, 6)
)
FED = on_grid(FEEDS + process("twice", INFEED, INFEED), [["twice"]], X[:1], [T])
written("infeed", "in_order", FED.replace("{programs", "{infeed = [@feed5, @feed6], programs"), X[0], on="interpreter")
derived("infeed", "runs_dry", process("main", INFEED), X[0], how="the queue of a lone program is empty", error=True)
written("outfeed", "goes_on", on_grid(process("out", OUTFEED, DOUBLE), [["out"]], X[:1], [T]), X[0], on="interpreter")

FUTURE = f"!stablehlo.future<{T}>"
ASYNC = f"""%future = "stablehlo.async_start"(%in) ({{
  ^bb0(%x: {T}):
    {SWAP.replace("%out", "%y").replace("%in", "%x")}
    "stablehlo.return"(%y) : ({T}) -> ()
  }}) : ({T}) -> {FUTURE}
  %out = "stablehlo.async_done"(%future) : ({FUTURE}) -> {T}"""
HOW = "the future holds what the region gives"
derived("async_start", "all_to_all", two_processes([ASYNC], [ASYNC]), *X, how=HOW, expect=list(X.T))
BUNDLE = f"!mhlo.async_bundle<tuple<{T}, {T}>, {T}, tensor<i32>>"
CALL = f"""func.func @work(%x: {T}, %y: {T}) -> {T} attributes {{execution_thread = "side"}} {{
  %0 = mhlo.subtract %x, %y : {T}
  return %0 : {T}
}}
func.func @main(%x: {T}, %y: {T}) -> {T} {{
  %0 = "mhlo.async_start"(%x, %y) {{called_computation = @work, execution_thread = "side"}} : ({T}, {T}) -> {BUNDLE}
  %1 = "mhlo.async_update"(%0) : ({BUNDLE}) -> {BUNDLE}
  %2 = "mhlo.async_done"(%1) : ({BUNDLE}) -> {T}
  return %2 : {T}
}}"""
derived("async_start", "mhlo_call", CALL, *X, how="the bundle holds what the callee gives", expect=[X[0] - X[1]])
