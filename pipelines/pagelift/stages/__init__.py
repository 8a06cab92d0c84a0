"""The steps of extracting one page. Each stage is a module with `run(page, context)`, listed in pipeline.py."""
