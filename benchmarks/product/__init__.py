"""How fast the product itself is. Run `python -m benchmarks.product > docs/speed.md` on a quiet machine."""
