"""The built-in bounds, each with the derivation that concludes it. Start with `paper`."""
