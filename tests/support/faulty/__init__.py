"""Settings for a site whose reader misbehaves when an upload's method name tells it to."""
