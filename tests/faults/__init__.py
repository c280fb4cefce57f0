"""The fault run: `make faults`. docs/reliability.md describes it."""

import os

import django

# The test kit's supplier clients import models. This process never opens a database.
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
