"""The sabotages name lines of the product, which must still be there."""

import pytest

from tests.faults.sabotage import SABOTAGES
from tests.support.live import CHECKOUT


@pytest.mark.parametrize("sabotage", SABOTAGES.values(), ids=SABOTAGES)
def test_a_sabotage_fits_the_code(sabotage):
    assert (CHECKOUT / sabotage.file).read_text().count(sabotage.right) == 1
