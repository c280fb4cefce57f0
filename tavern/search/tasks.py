from tavern.core.jobs.background import MAX_BATCHES
from tavern.core.jobs.schedule import periodic, periodic_apart
from tavern.search import indexing, meaning


@periodic
def index_changes() -> None:
    indexing.catch_up(batches=MAX_BATCHES)


@periodic_apart
def make_vectors() -> None:
    meaning.make_vectors()
