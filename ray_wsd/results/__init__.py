"""Reading an output folder: the report, the concordance and exports."""
