"""The real engines as backends. See docs/backends.md."""
