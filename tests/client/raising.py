import pytest


def raised(kind, call, *arguments):
    """The error that the call must raise."""
    with pytest.raises(kind) as caught:
        call(*arguments)
    return caught.value
