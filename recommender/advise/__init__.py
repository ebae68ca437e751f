"""From a request to an answer: probes, limits, scoring, reasons and code to paste."""
