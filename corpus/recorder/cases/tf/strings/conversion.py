"""Between strings and other values."""

import math
from typing import Any

import tensorflow as tf

from assay.ir.elements import bf16, c64, f16, f32, f64, i1, i8, i16, i32, i64, string, ui8, ui16, ui32, ui64
from recorder.tf import op
from recorder.values import extremes, ramp

for t in (i8, i64, ui64, f16, bf16, f32):
    op("AsString", f"extremes_{t}", extremes(t))
REALS = f64([0.5, -1234.5678, 1e-7, 1e21])
op("AsString", "precision", REALS, precision=0)
op("AsString", "scientific", REALS, scientific=True, precision=2, width=11)
op("AsString", "shortest", REALS, shortest=True)
for name, fill in (("zeros", "0"), ("left", "-"), ("sign", "+"), ("space", " ")):
    op("AsString", f"fill_{name}", [7, -7, 12345], width=4, fill=fill)
op("AsString", "complex", c64([1 - 2.5j]), precision=1, width=5)
op("AsString", "booleans", [True, False], width=8)
op("AsString", "strings", ["a", "long"], width=3)
op("AsString", "precision_of_integer", [1], precision=2, error=True)
op("AsString", "two_notations", [1.0], scientific=True, shortest=True, error=True)
op("AsString", "bad_fill", [1], width=3, fill="n", error=True)

op("StringFormat", "scalars", [1, 2.5, 'a"é\n', True], template="%s, %s, %s and %s")
op("StringFormat", "strings", [string(["a\"é\n\x01'\\", b"\xff1\x7f"])])
op(
    "StringFormat",
    "floats",
    [f32([0.1, 1 / 3, 1e10, math.nan, -math.inf, 1234567]), f64([0.1, 1 / 3])],
    template="%s%s",
)
op("StringFormat", "small_types", [f16([0.1]), bf16([0.1]), i8([65]), ui8([65])], template="{}{}{}{}", placeholder="{}")
op("StringFormat", "complex", [c64([1 + 2.5j, 1 / 3])])
op("StringFormat", "summary", [ramp(i32, 3, 2, 3)], summarize=1)
op("StringFormat", "no_items", [ramp(i32, 2, 2)], summarize=0)
op("StringFormat", "no_items_of_a_scalar", [7], summarize=0)
op("StringFormat", "all_items", [ramp(i32, 8)], summarize=-1)
op("StringFormat", "empty", [ramp(i32, 2, 0), i32([])], template="%s %s")
op("StringFormat", "too_few_placeholders", [1, 2], error=True)

for t in (f32, f64):
    op(
        "StringToNumber",
        f"forms_{t}",
        [" +1\n", ".5", "5.", "-0x1.8p1", "1e999", "1e-999", "-INF", "nan", "0.1"],
        out_type=t,
        exact=True,
    )
for t in (i32, i64, ui32, ui64):
    op("StringToNumber", f"limits_{t}", [str(t.limits.min), str(t.limits.max), " +007 "], out_type=t)
    op("StringToNumber", f"overflow_{t}", str(t.limits.max + 1), out_type=t, error=True)
for name, text, t in (
    ("empty", "", f32),
    ("suffix", "1f", f32),
    ("fraction", "1.", i32),
    ("signs", "+-1", i32),
    ("negative", "-0", ui32),
):
    op("StringToNumber", name, text, out_type=t, error=True)

op("DecodeCSV", "types", [["1, 2.5,a,-7"], [",,,"]], [[9], f64([0.5]), ["x"], i64(3)])
op("DecodeCSV", "quotes", ['"a,""b""",""', '"\n",c'], [string([]), ["none"]])
op("DecodeCSV", "quotes_are_text", ['"a;NA'], [[""], [1.5]], field_delim=";", use_quote_delim=False, na_value="NA")
op("DecodeCSV", "selected", ['1,x,2,"unread', "3,y,"], [[0], [0]], select_cols=[0, 2])
for name, record in (
    ("missing", ",1"),
    ("short", "1"),
    ("long", "1,2,3"),
    ("word", "a,1"),
    ("unclosed", '1,"2'),
    ("stray", '1,"2"3'),
    ("line_break", "1,2\n"),
):
    op("DecodeCSV", name, [record], [i32([]), [""]], error=True)

BYTES = [bytes(range(60, 68)), bytes(range(190, 198))]
for t in (i8, ui16, f16, i64, f32, c64):
    op("DecodeRaw", f"little_{t}", BYTES, out_type=t, exact=True)
    op("DecodeRaw", f"big_{t}", BYTES, out_type=t, little_endian=False, exact=True)
op("DecodeRaw", "booleans", b"\0\1", out_type=i1)
op("DecodeRaw", "empty_strings", ["", ""], out_type=i32)
op("DecodeRaw", "no_strings", string([]), out_type=i32)
op("DecodeRaw", "lengths_differ", ["a", "bc"], out_type=ui8, error=True)
op("DecodeRaw", "partial_element", "abc", out_type=i16, error=True)
op("DecodePaddedRaw", "cuts_and_pads", ["abcdef", "a", ""], 4, out_type=i16)
op("DecodePaddedRaw", "big_endian", ["abcd", "ab"], 4, out_type=i16, little_endian=False)
op("DecodePaddedRaw", "partial_element", ["abcd"], 3, out_type=i16, error=True)

BINARY = [b"", b"\xfb", b"\xff\xfe", b"abc"]
op("EncodeBase64", "bare", BINARY)
op("EncodeBase64", "padded", BINARY, pad=True)
op("DecodeBase64", "padding_is_optional", ["", "-w", "-w==", "__4", "__4=", "YWJj", "YR"])
for name, text in (
    ("plain_alphabet", "+w=="),
    ("one_digit", "YWJjZ"),
    ("half_padded", "YQ="),
    ("inner_padding", "YQ==YQ=="),
):
    op("DecodeBase64", name, text, error=True)


def example(**lists: list[Any]) -> Any:
    """The first letter of a feature's name gives its kind."""
    message = tf.train.Example()
    for key, values in lists.items():
        kind = {"s": "bytes_list", "f": "float_list", "i": "int64_list"}[key[0]]
        getattr(message.features.feature[key], kind).value.extend(values)
    return message.SerializeToString(deterministic=True)


EXAMPLES = [example(i=[-1, 2**40], f=[0.5, 1.5], s=[b"a"]), example(), example(i=[3, 4], f=[1, 2, 3, 4], s=[b"", b"c"])]
NO_KEYS = string([])


def parse(
    name: str, examples: Any, dense: dict[str, tuple[Any, Any]], sparse: Any = (), ragged: Any = (), **checks: Any
) -> None:
    types = {"s": string, "f": f32, "i": i64}
    op(
        "ParseExampleV2",
        name,
        examples,
        NO_KEYS,
        *(string(list(keys)) for keys in (sparse, dense, ragged)),
        [default for default, _ in dense.values()],
        dense_shapes=[shape for _, shape in dense.values()],
        num_sparse=len(sparse),
        sparse_types=[types[key] for key in sparse],
        ragged_value_types=[types[key] for key in ragged],
        ragged_split_types=[i32 for _ in ragged],
        **checks,
    )


parse("batch", EXAMPLES, {"i": (i64([[7], [8]]), [2, 1])}, sparse="s", ragged="f")
parse("single", EXAMPLES[0], {"s": (string([]), [])}, sparse="f", ragged="i")
parse("padded", EXAMPLES, {"f": (f32(-1), [None, 2]), "s": (string("x"), [None])})
parse("later_feature_wins", [EXAMPLES[0] + EXAMPLES[2]], {}, sparse="if")
parse("no_examples", string([]), {"i": (i64([]), [2])}, sparse="s", ragged="f")
parse("required", EXAMPLES, {"i": (i64([]), [2])}, error=True)
parse("wrong_count", EXAMPLES, {"f": (f32([0, 0]), [2])}, error=True)
parse("wrong_kind", EXAMPLES[:1], {"i": (f32([]), [2])}, error=True)
parse("truncated", [EXAMPLES[0][:-1]], {}, sparse="i", error=True)
op(
    "ParseExample",
    "batch",
    EXAMPLES,
    NO_KEYS,
    ["s", "f"],
    ["i"],
    [i64([0, 0])],
    sparse_types=[string, f32],
    dense_shapes=[[2]],
)
op(
    "ParseSingleExample",
    "both_kinds",
    EXAMPLES[2],
    [f32(0)],
    num_sparse=1,
    sparse_keys=["s"],
    sparse_types=[string],
    dense_keys=["f"],
    dense_shapes=[[None, 2]],
)
