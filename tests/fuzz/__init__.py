import os

import django

# The test kit imports models.
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
