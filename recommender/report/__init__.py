"""The comparison report: one self-contained HTML page, and the records as one CSV."""
