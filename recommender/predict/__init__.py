"""Models of cost and quality: built from records, asked about a shape."""
