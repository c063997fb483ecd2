"""The speed benchmarks. Run them with `python -m benchmarks.speed`; docs/performance.md explains them."""
