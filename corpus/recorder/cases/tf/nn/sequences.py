"""Connectionist temporal classification, and the fused LSTM and GRU ops."""

from typing import Any

from assay.ir.elements import f16, f32, f64, i32, i64
from recorder.tf import op
from recorder.values import uniform


def loss(name: str, t: Any, labels: list[list[int]], lengths: list[int], **keywords: Any) -> None:
    places = [[row, column] for row, items in enumerate(labels) for column in range(len(items))]
    values = [label for items in labels for label in items]
    tolerance = 1e-5 if t == f32 else 1e-6  # The engine adds probabilities in f32, whatever the type.
    op("CTCLoss", name, uniform(t, 5, 2, 4), i64(places), i32(values), lengths, atol=tolerance, **keywords)


loss("f32", f32, [[0, 1, 1], [2]], [5, 3])
loss("f64", f64, [[0, 1, 1], [2]], [5, 3])
loss("repeats_are_kept", f32, [[0, 0, 1], [2, 2]], [5, 3], ctc_merge_repeated=False)
loss("repeats_collapse_first", f32, [[0, 0, 1], [2, 2]], [5, 3], preprocess_collapse_repeated=True)
loss("no_path", f32, [[0, 0], [1]], [2, 1])
loss("blank_ends_the_labels", f32, [[0, 3], [1, 3, 3]], [2, 4])
loss("too_many_labels_are_ignored", f32, [[0, 1, 2], [1]], [2, 4], ignore_longer_outputs_than_inputs=True)
loss("too_many_labels", f32, [[0, 1, 2], [1]], [2, 4], error=True)
loss("label_after_a_blank", f32, [[3, 1], [1]], [4, 4], error=True)
loss("no_labels", f32, [[1], []], [4, 4], error=True)

for merge in (False, True):
    logits = uniform(f32, 8, 3, 3)
    op("CTCGreedyDecoder", f"merge_{merge}", logits, [8, 0, 5], merge_repeated=merge)
    for width, paths in ((1, 1), (3, 2), (20, 4)):
        beam = {"beam_width": width, "top_paths": paths, "merge_repeated": merge}
        op("CTCBeamSearchDecoder", f"width_{width}_merge_{merge}", uniform(f64, 7, 2, 4), [7, 4], atol=1e-6, **beam)
op("CTCGreedyDecoder", "own_blank", uniform(f64, 6, 1, 3), [6], blank_index=0)
op("CTCGreedyDecoder", "too_long", uniform(f32, 2, 1, 3), [3], error=True)
op("CTCBeamSearchDecoder", "too_few_paths", uniform(f32, 2, 1, 3), [2], beam_width=1, top_paths=2, error=True)


def small(t: Any, *shape: int) -> Any:
    return uniform(t, *shape, low=-1, high=1)


def layer(t: Any, *steps: int) -> list[Any]:
    """A batch of two, with one input and three cells."""
    return [small(t, *shape) for shape in ((*steps, 2, 1), (2, 3), (2, 3), (4, 12), (3,), (3,), (3,), (12,))]


for peepholes in (False, True):
    name, options = f"peepholes_{peepholes}", {"use_peephole": peepholes, "atol": 4e-6}
    op("LSTMBlockCell", name, *layer(f32), cell_clip=0.5, **options)
    op("LSTMBlockCellGrad", name, *layer(f32), *(small(f32, 2, 3) for _ in range(8)), **options)
    for version in ("", "V2"):
        op(f"BlockLSTM{version}", name, i64(3), *layer(f32, 3), **options)
        history = [small(f32, 3, 2, 3) for _ in range(9)]
        op(f"BlockLSTMGrad{version}", name, i64(2 if peepholes else 3), *layer(f32, 3), *history, **options)
op("BlockLSTM", "f16", i64(2), *layer(f16, 2), forget_bias=0.25, cell_clip=-1.0, atol=4e-3)

GRU = [small(f32, *shape) for shape in ((2, 1), (2, 3), (4, 6), (4, 3), (6,), (3,))]
op("GRUBlockCell", "one_step", *GRU, atol=2e-6)
op("GRUBlockCell", "wrong_bias", *GRU[:5], small(f32, 2), error=True)
op("GRUBlockCellGrad", "one_step", *GRU, *(small(f32, 2, 3) for _ in range(4)), atol=2e-6)
