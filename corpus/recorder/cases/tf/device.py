"""Placement, replicas and partitions. No engine here has several devices, so most values follow from definitions."""

from typing import Any

import tensorflow as tf

from assay.ir.elements import f32, i32
from recorder.case import derived
from recorder.tf import program
from recorder.values import ramp

V, S = "tensor<2xi32>", "tensor<i32>"
X, Y = i32([1, 2]), i32([10, 20])
NEGATE = f"""
func.func private @negate(%x: {V}) -> {V} {{
  %0 = "tf.Neg"(%x) : ({V}) -> {V}
  return %0 : {V}
}}"""


def main(arguments: str, results: list[str], body: str, returned: str) -> str:
    types = ", ".join(results)
    return f"func.func @main({arguments}) -> ({types}) {{{body}\n  return {returned} : {types}\n}}"


def constant(name: str, value: Any) -> tuple[str, str]:
    """A line that defines an i32 constant, and its type."""
    kind = f"tensor<{''.join(f'{size}x' for size in i32(value).shape)}i32>"
    return f'%{name} = "tf.Const"() {{value = dense<{value}> : {kind}}} : () -> {kind}', kind


def in_place(op: str, body: str, callee: str = "") -> None:
    how = "placement changes no value"
    derived(op, "negates", main(f"%x: {V}", [V], f"\n  {body}", "%0") + callee, X, how=how, expect=[-X])


REGION = f"""{{
    %1 = "tf.Neg"(%x) : ({V}) -> {V}
    tf_device.return %1 : {V}
  }}"""
for name in ("tf_device.launch", "tf_device.cluster"):
    in_place(name, f'%0 = "{name}"() ({REGION}) {{device = "/device:TPU:0"}} : () -> {V}')
    in_place(f"{name}_func", f'%0 = "{name}_func"(%x) {{func = @negate, device = "d"}} : ({V}) -> {V}', NEGATE)
in_place(
    "TPUPartitionedCall",
    f"""%core = "tf.TPUOrdinalSelector"() : () -> tensor<?xi32>
  %report = "tf.TPUCompilationResult"() : () -> tensor<!tf_type.string>
  %step = "tf.GlobalIterId"() : () -> tensor<i64>
  %0 = "tf.TPUPartitionedCall"(%x, %core) {{f = @negate}} : ({V}, tensor<?xi32>) -> {V}""",
    NEGATE,
)
derived(
    "tf_device.parallel_execute",
    "joins_results",
    main(
        f"%x: {V}",
        [V, V],
        f"""
  %0:2 = "tf_device.parallel_execute"() ({REGION}, {{
    tf_device.return
  }}, {{
    tf_device.return %x : {V}
  }}) : () -> ({V}, {V})""",
        "%0#0, %0#1",
    ),
    X,
    how="the results are those of each region in turn",
    expect=[-X, X],
)
derived(
    "tf_device.replicate",
    "packed_and_replicated",
    main(
        f"%x: {V}, %y: {V}",
        [V, V, S, S],
        f"""
  %0:4 = tf_device.replicate(%x as %all: {V}, [%x, %y] as %own: {V}) {{n = 2 : i32}} {{
    %1 = "tf.AddV2"(%all, %own) : ({V}, {V}) -> {V}
    %2 = "tf.XlaReplicaId"() : () -> {S}
    tf_device.return %1, %2 : {V}, {S}
  }}""",
        "%0#0, %0#1, %0#2, %0#3",
    ),
    X,
    Y,
    how="each returned value gives one result for each replica",
    expect=[X + X, X + Y, 0, 1],
)

OWN = i32([[1, 8], [2, 7], [4, 5], [9, 3]])
PAIRS = [[0, 2], [3, 1]]


def collective(op: str, name: str, operands: list[Any], attributes: str, how: str, expect: list[Any]) -> None:
    """Four replicas run the op, each on its row of OWN and the constant operands."""
    constants = [constant(f"c{i}", value) for i, value in enumerate(operands)]
    result = f"tensor<{len(expect[0])}xi32>"
    lines = "".join(f"\n  {line}" for line, _ in constants)
    names = "".join(f", %c{i}" for i in range(len(operands)))
    types = "".join(f", {kind}" for _, kind in constants)
    body = f"""{lines}
  %0:4 = tf_device.replicate([%a, %b, %c, %d] as %own: {V}) {{n = 4 : i32}} {{
    %1 = "tf.{op}"(%own{names}) {{{attributes}}} : ({V}{types}) -> {result}
    tf_device.return %1 : {result}
  }}"""
    text = main(", ".join(f"%{x}: {V}" for x in "abcd"), [result] * 4, body, "%0#0, %0#1, %0#2, %0#3")
    derived(op, name, text, *OWN, how=how, expect=expect)


collective("CrossReplicaSum", "in_pairs", [PAIRS], "", "each gets its group's sum", [[5, 13], [11, 10]] * 2)
for how, even, odd in (
    ("Mul", [4, 40], [18, 21]),
    ("Min", [1, 5], [2, 3]),
    ("Max", [4, 8], [9, 7]),
    ("Mean", [2, 6], [5, 5]),
):
    attributes = f'reduce_op = "{how}", mode = "CrossReplica"'
    collective("XlaAllReduce", how.lower(), [PAIRS], attributes, "each gets its group's reduction", [even, odd] * 2)
collective(
    "XlaReduceScatter",
    "in_pairs",
    [PAIRS, 0],
    'reduce_op = "Add"',
    "each gets the part of its group's sum that its place in the group names",
    [[5], [10], [13], [11]],
)
collective(
    "NcclAllReduce",
    "max",
    [],
    'reduction = "max", num_devices = 4, shared_name = "s"',
    "each gets the maximum over all",
    [[9, 8]] * 4,
)
collective(
    "CollectiveReduceV2", "mean", [4, 1, 1], 'merge_op = "Add", final_op = "Div"', "the sum over 4", [[4, 5]] * 4
)
collective("CollectiveGatherV2", "all", [4, 1, 1], "", "each gets all rows in order", [OWN.flatten()] * 4)
collective(
    "AllToAll",
    "in_pairs",
    [PAIRS],
    "split_dimension = 0, concat_dimension = 0, split_count = 2",
    "member i of a group gets element i of each member",
    [[1, 4], [3, 7], [8, 5], [9, 2]],
)
collective(
    "CollectivePermute",
    "shifts",
    [[[0, 1], [1, 2], [2, 3]]],
    "",
    "each target gets its source's value, and the others get zeros",
    [[0, 0], *OWN[:3]],
)

IN_CLUSTER = '{_replication_info = "c"}'
HANDLE = f"tensor<!tf_type.resource<{V}>>"
GROUPS, GROUPS_TYPE = constant("groups", [[0, 1]])
derived(
    "TPUReplicatedInput",
    "in_a_graph",
    main(
        f"%x: {V}, %y: {V}",
        [V, V],
        f"""
  %0:2 = tf_executor.graph {{
    %m = tf_executor.island wraps "tf.TPUReplicateMetadata"() {{_replication_info = "c", num_replicas = 2}} : () -> ()
    %own, %c0 = tf_executor.island(%m) wraps "tf.TPUReplicatedInput"(%x, %y) : ({V}, {V}) -> {V}
    %groups, %c1 = tf_executor.island wraps {GROUPS.partition(" = ")[2]}
    %sum, %c2 = tf_executor.island wraps "tf.CrossReplicaSum"(%own, %groups) {IN_CLUSTER} : ({V}, {GROUPS_TYPE}) -> {V}
    %id, %c3 = tf_executor.island wraps "tf.XlaReplicaId"() {IN_CLUSTER} : () -> {S}
    %more, %c4 = tf_executor.island wraps "tf.AddV2"(%sum, %id) {IN_CLUSTER} : ({V}, {S}) -> {V}
    %out:2, %c5 = tf_executor.island wraps "tf.TPUReplicatedOutput"(%more) : ({V}) -> ({V}, {V})
    tf_executor.fetch %out#0, %out#1 : {V}, {V}
  }}""",
        "%0#0, %0#1",
    ),
    X,
    Y,
    how="each replica adds its number to the sum of the inputs",
    expect=[X + Y, X + Y + 1],
)
derived(
    "TPUReplicatedOutput",
    "replicas_branch_apart",
    main(
        f"%p: tensor<i1>, %q: tensor<i1>, %x: {V}, %y: {V}",
        [V, V],
        f"""
  %chosen = "tf.TPUReplicatedInput"(%p, %q) : (tensor<i1>, tensor<i1>) -> tensor<i1>
  %own = "tf.TPUReplicatedInput"(%x, %y) : ({V}, {V}) -> {V}
  %all = "tf.TPUReplicatedInput"(%x) {{is_packed = true}} : ({V}) -> {V}
  %0 = "tf.IfRegion"(%chosen) ({{
    %1 = "tf.Neg"(%own) : ({V}) -> {V}
    "tf.Yield"(%1) : ({V}) -> ()
  }}, {{
    %1 = "tf.AddV2"(%own, %all) : ({V}, {V}) -> {V}
    "tf.Yield"(%1) : ({V}) -> ()
  }}) {{is_stateless = true}} : (tensor<i1>) -> {V}
  %out:2 = "tf.TPUReplicatedOutput"(%0) : ({V}) -> ({V}, {V})""",
        "%out#0, %out#1",
    ),
    True,
    False,
    X,
    Y,
    how="the first replica negates x, and the second adds the packed x to y",
    expect=[-X, X + Y],
)

COLUMN, SQUARE = "tensor<2x1xi32>", "tensor<2x2xi32>"
for suffix, across, down in (
    ("", "partition_dim = 1", "partition_dim = 0"),
    ("V2", "partition_dims = [1, 2]", "partition_dims = [2, 1]"),
):
    derived(
        f"TPUPartitionedInput{suffix}",
        "columns_to_rows",
        main(
            f"%x: {COLUMN}, %y: {COLUMN}",
            ["tensor<1x2xi32>"] * 2,
            f"""
  %0 = "tf.TPUPartitionedInput{suffix}"(%x, %y) {{{across}}} : ({COLUMN}, {COLUMN}) -> {SQUARE}
  %1 = "tf.XlaSharding"(%0) {{sharding = ""}} : ({SQUARE}) -> {SQUARE}
  %2:2 = "tf.TPUPartitionedOutput{suffix}"(%1) {{{down}}} : ({SQUARE}) -> (tensor<1x2xi32>, tensor<1x2xi32>)""",
            "%2#0, %2#1",
        ),
        [[1], [2]],
        [[3], [4]],
        how="the inputs are the columns of a matrix, and the outputs its rows",
        expect=[[[1, 3]], [[2, 4]]],
    )
WHOLE = "tensor<!tf_type.resource<tensor<4xi32>>>"
derived(
    "TPUPartitionedInputV2",
    "variables",
    main(
        f"%x: {V}, %y: {V}, %change: tensor<4xi32>",
        [V, V],
        f"""
  %a = "tf.VarHandleOp"() {{shared_name = "a"}} : () -> {HANDLE}
  %b = "tf.VarHandleOp"() {{shared_name = "b"}} : () -> {HANDLE}
  "tf.AssignVariableOp"(%a, %x) : ({HANDLE}, {V}) -> ()
  "tf.AssignVariableOp"(%b, %y) : ({HANDLE}, {V}) -> ()
  %whole = "tf.TPUPartitionedInputV2"(%a, %b) {{partition_dims = [2]}} : ({HANDLE}, {HANDLE}) -> {WHOLE}
  "tf.AssignAddVariableOp"(%whole, %change) : ({WHOLE}, tensor<4xi32>) -> ()
  %0 = "tf.ReadVariableOp"(%a) : ({HANDLE}) -> {V}
  %1 = "tf.ReadVariableOp"(%b) : ({HANDLE}) -> {V}""",
        "%0, %1",
    ),
    X,
    Y,
    [1, 2, 3, 4],
    how="the two variables are the halves of the one that is updated",
    expect=[[2, 4], [13, 24]],
)

# Two tiles along the first axis, on devices 1 and 0; then the same on four devices, each tile on two.
for name, sharding in (
    ("two_devices", r"\08\03\1A\01\02\22\02\01\00"),
    ("four_devices", r"\08\03\1A\02\02\02\22\04\00\01\02\03\30\01"),
):
    derived(
        "XlaSpmdFullToShardShape",
        name,
        main(
            "%x: tensor<3xi32>",
            ["tensor<3xi32>"],
            f"""
  {constant("axis", 0)[0]}
  %0 = "tf.XlaSpmdFullToShardShape"(%x) {{manual_sharding = "{sharding}"}} : (tensor<3xi32>) -> {V}
  %1 = "tf.Cumsum"(%0, %axis) : ({V}, {S}) -> {V}
  %2 = "tf.XlaSpmdShardToFullShape"(%1) {{manual_sharding = "{sharding}", full_shape = #tf_type.shape<3>}}
      : ({V}) -> tensor<3xi32>""",
            "%2",
        ),
        [1, 2, 4],
        how="each tile of two elements is summed up by itself, and the padding is dropped",
        expect=[[1, 3, 4]],
    )


def traced(function: Any) -> Any:
    return tf.function(function, autograph=False).get_concrete_function(tf.TensorSpec(None, tf.float32))


def remote(x: Any) -> Any:
    target = "/job:localhost/replica:0/task:0/cpu:0"
    return tf.raw_ops.RemoteCall(target=target, args=[x], Tout=[x.dtype], f=traced(tf.negative))


def batched(x: Any) -> Any:
    sizes = {"max_batch_size": 4, "allowed_batch_sizes": [1, 4], "num_batch_threads": 1, "batch_timeout_micros": 0}
    function = traced(lambda rows: rows + tf.reduce_sum(rows))
    return tf.raw_ops.BatchFunction(in_tensors=[x], captured_tensors=[], f=function, Tout=[x.dtype], **sizes)


program("RemoteCall", "negates", remote, f32([1, 2]))
program("BatchFunction", "pads_with_first_row", batched, ramp(f32, 2), exact=True)
program("BatchFunction", "too_large", batched, ramp(f32, 5), error=True)
