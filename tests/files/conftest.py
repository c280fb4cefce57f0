from functools import partial

import pytest

from tavern.core.server import environment
from tests.support.files import S3Bucket, ids_in, s3_server


@pytest.fixture(scope="module")
def s3():
    with s3_server() as endpoint:
        yield endpoint


@pytest.fixture
def bucket(s3, settings):
    bucket = S3Bucket(s3)
    default = {"BACKEND": "tavern.files.bucket.Bucket", "OPTIONS": environment.bucket(bucket.url)}
    settings.STORAGES = settings.STORAGES | {"default": default}
    return bucket


@pytest.fixture
def in_folder(settings, tmp_path):
    """Returns the ids of the files whose bytes are kept."""
    settings.MEDIA_ROOT = tmp_path
    return partial(ids_in, tmp_path)


@pytest.fixture(
    params=["folder", pytest.param("bucket", marks=[pytest.mark.slow, pytest.mark.runs_once])]
)
def kept(request):
    """The same, on each back end."""
    if request.param == "folder":
        return request.getfixturevalue("in_folder")
    return request.getfixturevalue("bucket").ids
