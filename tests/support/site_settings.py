"""The product's settings, less two costs that each test and each test site would pay.

Sites that are `as_shipped` do not use these.
"""

import gc

from tavern.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

gc.set_threshold(50_000)  # at the usual 700, collecting takes a fifth of a process's start
