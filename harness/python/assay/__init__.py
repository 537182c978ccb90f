"""The Python that ships with assay: real engines as backends, the model importer and the stand-ins for opt tools."""
