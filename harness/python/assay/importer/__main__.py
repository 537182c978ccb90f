"""The command line of scripts/import. TensorFlow is imported only once the arguments are known to be sound."""

import argparse
import logging
import sys
from pathlib import Path

from assay.importer import ModelError

_KERAS_SUFFIXES = (".h5", ".hdf5", ".keras")
_SAVED_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "scripts/import", description="Turns a model into a program for `assay run`, with all its constants."
    )
    parser.add_argument("model", type=Path, help="a .tflite file, a SavedModel's folder, or a frozen GraphDef")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write here instead of to standard output")
    saved = parser.add_argument_group("for a SavedModel")
    saved.add_argument("--signature", metavar="NAME", help="default: the only one, or else serving_default")
    saved.add_argument("--tags", type=_names, metavar="TAG,...", help="default: those of the only graph, or else serve")
    graph = parser.add_argument_group("for a GraphDef")
    graph.add_argument("--inputs", type=_names, metavar="TENSOR,...", help="default: the placeholders, in file order")
    graph.add_argument("--outputs", type=_names, metavar="TENSOR,...", help="default: the results that nothing uses")
    return parser


def _take_only(arguments: argparse.Namespace, kind: str, *taken: str) -> None:
    for flag in ("signature", "tags", "inputs", "outputs"):
        if flag not in taken and getattr(arguments, flag) is not None:
            raise ModelError(f"--{flag} does not apply to {kind}")


def _program(arguments: argparse.Namespace) -> str:
    path: Path = arguments.model
    if path.suffix in _KERAS_SUFFIXES:
        raise ModelError("this is a Keras model; model.export(FOLDER) saves it as a SavedModel")
    if path.is_dir() or (path.is_file() and path.name in _SAVED_MODEL_FILES):
        folder = path if path.is_dir() else path.parent
        if not any((folder / name).is_file() for name in _SAVED_MODEL_FILES):
            raise ModelError("this folder has no saved_model.pb")
        _take_only(arguments, "a SavedModel", "signature", "tags")
        from assay.importer import saved_model

        return saved_model.to_text(folder, arguments.signature, arguments.tags)

    data = path.read_bytes()
    if data.startswith(b"version https://git-lfs"):
        raise ModelError("this is a Git LFS pointer; `git lfs pull` fetches the model")
    if data[4:8] == b"TFL3":
        raise ModelError("a TFLite model takes no flag but --output")

    _take_only(arguments, "a GraphDef", "inputs", "outputs")
    from assay.importer import graph

    return graph.frozen_to_text(data, arguments.inputs, arguments.outputs)


def main() -> int:
    arguments = _parser().parse_args()
    logging.disable(logging.WARNING)
    try:
        text = _program(arguments)
        if arguments.output:
            arguments.output.write_text(text, encoding="utf-8")
        else:
            sys.stdout.write(text)
    except ModelError as error:
        print(f"{arguments.model}: error: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"{error.filename or arguments.output or 'output'}: error: {error.strerror}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
