"""Many questions at once, in floats with a known rounding error. Start with `solutions`."""
