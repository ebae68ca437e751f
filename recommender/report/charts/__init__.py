"""The report's charts, each an image that the page carries inside itself."""
