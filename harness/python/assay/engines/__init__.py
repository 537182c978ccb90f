"""The real engines, each behind a few calls. A process imports one only, as they are installed apart."""
