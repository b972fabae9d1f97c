"""One module per suite, found by name.

A suite's docstring opens with one line that says what it measures, and its entry point is
`def run(options: Options) -> None`. Modules whose names start with `_` are not suites.
"""
