from assay.ir.elements import c64, f16, f32, f64, i1, i8, i32
from recorder.cases.linalg._named import maps, named
from recorder.upstream import buffer, scalar, tensor
from recorder.values import ramp, uniform

for op in ["abs", "ceil", "floor", "negf", "reciprocal", "round", "square"]:
    named(op, "f32", f32([[-2.5, -0.5, 0.25], [0.5, 1.5, 7]]), ramp(f32, 2, 3))
for op in ["erf", "exp", "log", "rsqrt", "sqrt", "tanh"]:
    named(op, "f32", uniform(f32, 2, 3, low=0.1), ramp(f32, 2, 3), rtol=2e-6)
for op in ["add", "div", "max", "min", "mul", "sub"]:
    named(op, "f32", uniform(f32, 2, 3), uniform(f32, 2, 3), ramp(f32, 2, 3))
    named(op, "i8", i8([-128, 127, -7, 100]), i8([3, 2, 2, -100]), ramp(i8, 4))
named("add", "i1", i1([0, 0, 1, 1]), i1([0, 1, 0, 1]), ramp(i1, 4))
named("add", "f16_buffers", buffer(uniform(f16, 5)), buffer(uniform(f16, 5)), buffer(ramp(f16, 5)))
named(
    "add",
    "sizes_disagree",
    tensor(ramp(f32, 3), "?"),
    tensor(ramp(f32, 4), "?"),
    tensor(ramp(f32, 3), "?"),
    undefined=True,
)
named("add", "one_size_is_zero", tensor(ramp(f32, 0), "?"), ramp(f32, 2), ramp(f32, 2), undefined=True)
named("mul", "complex", ramp(c64, 3), ramp(c64, 3, start=4), ramp(c64, 3))
named("div", "by_zero", i32([1, 2]), i32([1, 0]), ramp(i32, 2), undefined=True)
named("div_unsigned", "i8", i8([-128, 127, -7]), i8([3, 2, -9]), ramp(i8, 3))
named("powf", "f32", uniform(f32, 4, low=0.1), uniform(f32, 4), ramp(f32, 4), rtol=2e-6)
named("select", "f32", i1([1, 0, 0, 1]), ramp(f32, 4), ramp(f32, 4, start=11), uniform(f32, 4))

named("elementwise", "unary", uniform(f32, 2, 3), ramp(f32, 2, 3), before="kind=#linalg.elementwise_kind<negf>")
named(
    "elementwise",
    "transposed_and_broadcast",
    ramp(i32, 3, 2),
    i32([-1, 4, 2]),
    uniform(i32, 2, 3),
    before=f"kind=#linalg.elementwise_kind<max_unsigned> {maps('i, j', 'j, i', 'j', 'i, j')}",
)

named("copy", "same_type", ramp(f32, 2, 3), uniform(f32, 2, 3))
named("copy", "signed", i8([-128, -1, 5]), ramp(f32, 3))
named("copy", "unsigned", i8([-128, -1, 5]), ramp(i32, 3), before="{cast = #linalg.type_fn<cast_unsigned>}")
named(
    "copy", "strided_buffer", buffer(ramp(f32, 2, 3)), buffer(uniform(f32, 2, 3), layout="strided<[8, 2], offset: 1>")
)
named("fill", "dynamic", scalar(f32(1.5)), tensor(ramp(f32, 2, 3), "?x?"))
named("fill", "rank_0", scalar(i32(7)), i32(1))
named("fill", "buffer", scalar(i8(-3)), buffer(ramp(i8, 2, 2)))
named("fill_rng_2d", "f32", scalar(f64(-2)), scalar(f64(3)), scalar(i32(42)), ramp(f32, 3, 4))

named("transpose", "rank_3", ramp(f32, 2, 3, 4), uniform(f32, 4, 2, 3), after="permutation = [2, 0, 1]")
named("transpose", "buffers", buffer(ramp(i8, 2, 3)), buffer(uniform(i8, 3, 2)), after="permutation = [1, 0]")
named("broadcast", "outer_and_inner", ramp(i32, 3), uniform(i32, 2, 3, 2), after="dimensions = [0, 2]")
named("broadcast", "scalar", f32(2), uniform(f32, 3), after="dimensions = [0]")
named("map", "short_form", uniform(f32, 5), uniform(f32, 5), ramp(f32, 5), before="{ arith.subf }", after=" ")
named(
    "map",
    "two_ops",
    uniform(f32, 2, 2),
    ramp(i32, 2, 2),
    after="""(%x: f32, %unused: i32) {
  %whole = math.floor %x : f32
  %y = arith.fptosi %whole : f32 to i32
  linalg.yield %y : i32
}""",
)
