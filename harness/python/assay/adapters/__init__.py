"""The real engines as backends. See docs/guide/backends.md."""
