"""Turns what TensorFlow's importer prints into brief text that is the same at every recording."""

import re
from typing import Literal, TypeAlias

import tensorflow as tf

from assay.ir.mlir import module_body

Form: TypeAlias = Literal["raw", "islands", "functional", "region"]

# None of these folds or simplifies an op: tf-standard-pipeline would, and it can change the results.
_PRUNE = "func.func(tf-executor-graph-pruning)"
_FUNCTIONAL = f"{_PRUNE},func.func(tf-executor-to-functional-conversion),tf-shape-inference"
_PIPELINES: dict[Form, str] = {
    "raw": "",
    "islands": f"{_PRUNE},func.func(tf-executor-island-coarsening)",
    "functional": _FUNCTIONAL,
    "region": f"{_FUNCTIONAL},tf-functional-control-flow-to-regions,inline{{default-pipeline=''}},symbol-dce",
}

_NOISE = (
    r'device = ""',
    r'tf\.(?:_user_specified_name|_construction_context|_original_func_name) = "[^"]*"',
    r'_(?:then|else)_func_name = "[^"]*"',
    r"tf\.(?:_input_shapes|_output_shapes) = \[[^\]]*\]",
    r"tf\.entry_function = \{[^}]*\}",
    r"_(?:read_only_resource_inputs|collective_manager_ids) = \[[^\]]*\]",
    r"_class = \[[^\]]*\]",
    r"allow_soft_placement = \w+",
)
_SYMBOL = r'@([\w.$]+|"[^"]+")'


def _without_noise(text: str) -> str:
    # The dialect requires a call to have this attribute, which only describes the recording machine.
    text = re.sub(r'config_proto = "(?:\\.|[^"\\])*"', 'config_proto = ""', text)
    noise = "|".join(_NOISE)
    text = re.sub(rf", (?:{noise})(?=[,}}])", "", text)
    text = re.sub(rf"(?<=\{{)(?:{noise})(?:, |(?=\}}))", "", text)
    return re.sub(r"(?: attributes)? \{\}(?!>)", "", text)


def _in_order_of_use(text: str, entry: str) -> str:
    """Keeps the functions that the entry reaches, and takes TensorFlow's counters out of their names."""
    bodies = {found[1]: found[0] for found in re.finditer(rf"(?ms)^func\.func (?:private )?{_SYMBOL}.*?^\}}", text)}
    names = {entry: "main"}
    reached = [entry]
    for function in reached:
        for callee in re.findall(_SYMBOL, bodies[function]):
            if callee in bodies and callee not in names:
                stem = re.sub(r"^_*(?:inference_)?|_\d+(?=_|$)", "", re.sub(r"\W", "", callee))
                names[callee] = f"{stem}_{len(reached)}"
                reached.append(callee)
    ordered = "\n".join(bodies[function] for function in reached)
    return re.sub(_SYMBOL, lambda symbol: "@" + names.get(symbol[1], symbol[1]), ordered)


def in_form(raw: str, form: Form) -> str:
    """The functions of an imported graph in the given form, with the entry named `@main`."""
    text = tf.mlir.experimental.run_pass_pipeline(raw, _PIPELINES[form]) if _PIPELINES[form] else raw
    text = module_body(text)
    (entry,) = re.findall(rf"(?m)^func\.func {_SYMBOL}", text)
    return _in_order_of_use(_without_noise(text), entry)
