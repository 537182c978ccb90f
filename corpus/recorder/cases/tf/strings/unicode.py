"""Characters and encodings."""

from assay.ir.elements import i32, i64, string
from recorder.case import derived
from recorder.tf import op

MALFORMED = [b"a\xffb", b"\xe2\x82", b"\xc0\xaf\xed\xa0\x80", b"\xf4\x90\x80\x80\x01", "\ufffd\uffff".encode()]
CASED = string(["Straße ǅ İ", "ΟΔΟΣ ΣΑ", b"A\xffb", "a\0B"])

for name in ("StringLower", "StringUpper"):
    op(name, "ascii", CASED)
    op(name, "unicode", CASED, encoding="utf-8")
    op(name, "other_encoding", "a", encoding="latin-1", error=True)

for name in ("UnicodeDecode", "UnicodeDecodeWithOffsets"):
    op(name, "valid", [["aé€😀", ""], ["\ufeff", "\0"]], input_encoding="UTF-8")
    op(name, "replace", MALFORMED, input_encoding="UTF-8", replacement_char=63)
    op(name, "ignore", MALFORMED, input_encoding="utf8", errors="ignore", replace_control_characters=True)
    op(name, "strict", [b"\xff"], input_encoding="UTF-8", errors="strict", error=True)
    op(name, "strict_controls", ["a\n"], input_encoding="UTF-8", errors="strict", replace_control_characters=True)
for encoding in ("UTF-16-BE", "UTF-16", "UTF-32-LE", "Shift_JIS"):
    text = "aあ".encode(encoding)
    op("UnicodeDecodeWithOffsets", encoding.replace("-", "_"), [text, text[:-1]], input_encoding=encoding)
op("UnicodeDecode", "unknown_encoding", ["a"], input_encoding="none", error=True)

INVALID = ([0xD800, 0xFFFF, 0x110000, -1, 65, 0xD83D, 0xDE00], i64([0, 1, 2, 5, 7]))
for encoding in ("UTF-8", "UTF-16-BE", "UTF-32-BE"):
    name = encoding.replace("-", "_")
    op("UnicodeEncode", name, [97, 0xE9, 0x1F600, 0], i64([0, 3, 3, 4]), output_encoding=encoding)
    op("UnicodeEncode", f"ignore_{name}", *INVALID, output_encoding=encoding, errors="ignore")
    op("UnicodeTranscode", name, MALFORMED, input_encoding="UTF-8", output_encoding=encoding)
op("UnicodeEncode", "replace", *INVALID, output_encoding="UTF-8", replacement_char=63)
op("UnicodeEncode", "strict", *INVALID, output_encoding="UTF-8", errors="strict", error=True)
op("UnicodeEncode", "bad_splits", [97], i64([0, 2]), output_encoding="UTF-8", error=True)
op("UnicodeTranscode", "latin_1", b"caf\xe9", input_encoding="ISO-8859-1", output_encoding="UTF-8")

op("UnicodeScript", "scripts", [[ord(each) for each in "a1яあ中\u0301"], [-1, 0x110000, 0xD800, 0x378, 0x5D0, 0]])

derived(
    "WhitespaceTokenizeWithOffsets",
    "three_rows",
    """
func.func @main(%codes: tensor<10xi32>, %splits: tensor<4xi64>)
    -> (tensor<?xi32>, tensor<?xi64>, tensor<?xi64>, tensor<?xi64>, tensor<?xi64>) {
  %0:5 = "tf.WhitespaceTokenizeWithOffsets"(%codes, %splits) : (tensor<10xi32>, tensor<4xi64>)
      -> (tensor<?xi32>, tensor<?xi64>, tensor<?xi64>, tensor<?xi64>, tensor<?xi64>)
  return %0#0, %0#1, %0#2, %0#3, %0#4 : tensor<?xi32>, tensor<?xi64>, tensor<?xi64>, tensor<?xi64>, tensor<?xi64>
}
""",
    i32([ord(each) for each in " ab\u3000\tc" + " " + "d\u00a0é"]),
    i64([0, 6, 7, 10]),
    how="tokens are the longest runs without Unicode's White_Space; offsets count code points within the row",
    expect=[
        i32([ord(each) for each in "abcdé"]),
        i64([0, 2, 3, 4, 5]),
        i64([1, 5, 0, 2]),
        i64([3, 6, 1, 3]),
        i64([0, 2, 2, 4]),
    ],
)
