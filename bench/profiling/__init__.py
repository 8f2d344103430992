"""`harness profile` on scripts with planted causes, beside TraceML."""
