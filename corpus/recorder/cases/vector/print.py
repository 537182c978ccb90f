"""vector.print. What it prints is checked in corpus/lit/runner."""

from recorder.upstream import vector, written

written("print", "leaves_its_operand", "vector.print %a : $a", vector([1.5, 2.0]), result="%a")
