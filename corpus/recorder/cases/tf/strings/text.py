"""Measuring, cutting, splitting, joining, matching and hashing."""

from assay.ir.elements import c64, f32, i1, i32, i64, string
from recorder.tf import op
from recorder.values import ramp

MIXED = [b"", "héllo 😀".encode(), b"\x80a\xe2\x82", b"a\x00b"]

op("StringLength", "bytes", MIXED)
op("StringLength", "characters", MIXED, unit="UTF8_CHAR")
op("StringStrip", "ascii_space_only", [" a b\t\n", "\v\f\r", "", "\u00a0a"])

for unit in ("BYTE", "UTF8_CHAR"):
    op("Substr", f"positions_{unit}", "añb€c", [0, 1, -2, -5, 5, 2], [2, 99, 1, 2, 1, -1], unit=unit)
    op("Substr", f"broadcast_{unit}", [["abc"], ["dé"]], i64([0, 1]), i64([1, 2]), unit=unit)
    op("Substr", f"past_the_end_{unit}", "abc", 4, 0, unit=unit, error=True)
    op("Substr", f"before_the_start_{unit}", "abc", -4, 1, unit=unit, error=True)
op("Substr", "malformed", [b"\x80\x80a\xe2", b"ab\x80"], 1, 1, unit="UTF8_CHAR")
op("Substr", "both_negative", "abc", -2, -1, unit="UTF8_CHAR", error=True)
op("Substr", "shapes_differ", ["abc"], [0], 1, error=True)

LISTS = ["a,b;;c,", "", ",", "abc"]
op("StringSplit", "any_delimiter", LISTS, ",;")
op("StringSplit", "keeps_empty", LISTS, ",;", skip_empty=False)
op("StringSplit", "into_bytes", ["é", "", "ab"], "")
op("StringSplit", "matrix", [["a"]], ",", error=True)
for most in (-1, 0, 1, 2):
    name = "all" if most < 0 else most
    op("StringSplitV2", f"separator_{name}", ["a<>b<><>", "", "<>", "<"], "<>", maxsplit=most)
    op("StringSplitV2", f"white_space_{name}", [" a \t b ", "", " ", "a"], "", maxsplit=most)
op("StringSplitV2", "no_strings", string([]), ",")

op("StringJoin", "scalars_broadcast", ["<", ["a", ""], ["c", "d"]], separator="-")
op("StringJoin", "scalars", ["a", "b"])
op("StringJoin", "shapes_differ", [["a"], ["a", "b"]], error=True)
op("ReduceJoin", "rows", ramp(string, 2, 3), -1, separator=", ")
op("ReduceJoin", "axes_in_order", ramp(string, 2, 2, 2), [0, 2], keep_dims=True)
op("ReduceJoin", "axes_reversed", ramp(string, 2, 2, 2), [2, 0])
op("ReduceJoin", "no_axes", ramp(string, 2), i32([]))
op("ReduceJoin", "empty", string([[], []]), 1, separator="-")
op("ReduceJoin", "repeated_axis", ramp(string, 2), [0, -1], error=True)
op("UnsortedSegmentJoin", "rows", [["", "a"], ["b", "c"], ["d", ""]], [2, 0, 2], 3, separator=":")
op("UnsortedSegmentJoin", "negative", ["a"], [-1], 1, error=True)

TOKENS = (["a", "b", "c", "d"], i64([0, 3, 3, 4]))
JOINS = {"separator": "|", "left_pad": "<", "right_pad": ">"}
for name, widths, pad, preserve in (
    ("unpadded", [2, 3], 0, False),
    ("fully_padded", [1, 3], -1, False),
    ("partly_padded", [4], 1, False),
    ("preserves_short", [5], 1, True),
):
    op("StringNGrams", name, *TOKENS, ngram_widths=widths, pad_width=pad, preserve_short_sequences=preserve, **JOINS)
PAIRS = {"ngram_widths": [2], "pad_width": -1, "preserve_short_sequences": False, **JOINS}
op("StringNGrams", "no_tokens", string([]), [0, 0], **PAIRS)
op("StringNGrams", "bad_splits", ["a"], [0, 2], error=True, **PAIRS)

op("RegexFullMatch", "code_points", string(["é", "ab", "", "\n", b"\xff"]), ".")
op("RegexFullMatch", "back_reference", ["aa"], r"(a)\1", error=True)
op("StaticRegexFullMatch", "classes", ["Éa1", "ea1"], pattern=r"\p{Lu}[[:alpha:]]+\d")
op("StaticRegexFullMatch", "unclosed", ["a"], pattern="(", error=True)
op("RegexReplace", "groups", ["ab ab", ""], "(a)(b)", r"\2\1\0")
op("RegexReplace", "first_only", ["aXa"], "(?i)A", "-", replace_global=False)
op("RegexReplace", "missing_group", ["ab"], "a", r"\1")
op("StaticRegexReplace", "empty_matches", ["béa", ""], pattern="a*", rewrite="-")
op("StaticRegexReplace", "first_only", ["aaa"], pattern="a+?", rewrite="", replace_global=False)

# Each length takes another path through a hash function.
TEXTS = [
    ("The quick brown fox é " * 15).encode()[:length] for length in (0, 1, 3, 4, 7, 8, 16, 17, 32, 33, 64, 65, 97, 300)
]
op("StringToHashBucket", "lengths", TEXTS, num_buckets=2**63 - 1)
op("StringToHashBucketFast", "lengths", TEXTS, num_buckets=2**63 - 1)
op("StringToHashBucketFast", "few_buckets", [["a", "b"], ["c", "d"]], num_buckets=10)
op("StringToHashBucketStrong", "lengths", TEXTS, num_buckets=2**63 - 1, key=[-5, 2**40 + 1])
op("StringToHashBucketStrong", "short_key", ["a"], num_buckets=2, key=[1], error=True)
for t in (i1, f32, c64, string):
    op("Fingerprint", f"rows_{t}", ramp(t, 2, 3), "farmhash64")
op("Fingerprint", "one_string_each", [["a"], [""]], "farmhash64")
op("Fingerprint", "empty_rows", ramp(i32, 2, 0), "farmhash64")
op("Fingerprint", "unknown_method", [1], "md5", error=True)
