"""Turns case definitions into corpus files, with expected values from real engines. See docs/guide/corpus.md."""
