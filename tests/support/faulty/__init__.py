"""Settings for a site whose reader misbehaves when an upload's method name tells it to."""

FAULTY = {"DJANGO_SETTINGS_MODULE": "tests.support.faulty.settings"}
