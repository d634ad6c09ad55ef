"""The full report. `run` does the work, `findings` holds the result, and `layout` puts it on the page."""
