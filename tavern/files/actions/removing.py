"""A file is removed in a transaction, and its bytes are erased afterwards, outside any."""

from datetime import datetime
from uuid import UUID

from django.core.files.storage import default_storage
from django.db import transaction

from tavern.accounts.models import Agent, Owner
from tavern.core.db.locks import locked
from tavern.core.db.slow_work import release_connection
from tavern.core.jobs import background
from tavern.core.jobs.failures import Job
from tavern.files import rules
from tavern.files.errors import FileInUse, FileNotFound
from tavern.files.models import File, FileStatus, storage_name
from tavern.files.queries import stored_files

ERASE_TASK = "tavern.files.tasks.erase_removed_files"

_erasing = Job(f"{__name__}.erase_removed_files", File)


@transaction.atomic
def delete_file(*, file_id: UUID, agent: Agent, now: datetime) -> None:
    file = locked(stored_files()).filter(id=file_id, agent=agent).first()
    if file is None:
        raise FileNotFound
    if file.attachments.filter(ended_at=None).exists():
        raise FileInUse
    _remove(file, now)
    background.enqueue(ERASE_TASK)


def take_down_file(*, file_id: UUID, now: datetime) -> None:
    """For staff, who may delete even a file that is in use."""
    files = stored_files().filter(id=file_id)
    files.update(status=FileStatus.REMOVED, removed_by_staff=True, due_at=now)
    background.enqueue(ERASE_TASK)


def expire_unattached_files(owner: Owner, *, now: datetime) -> None:
    """The sweep keeps those that are attached, which the other party still counts on."""
    free = stored_files().filter(owner=owner).select_for_update(no_key=True, skip_locked=True)
    File.objects.filter(id__in=free.values("id")).update(due_at=now)


def abandon(file_id: UUID, *, now: datetime) -> None:
    """Erase a file unless it came to be stored. The update waits for a COMMIT that was cut off."""
    unstored = File.objects.filter(id=file_id).exclude(status=FileStatus.STORED)
    if unstored.update(status=FileStatus.REMOVED, due_at=now):
        _erase(file_id)


def expire_due_files(*, now: datetime) -> None:
    def review(file: File) -> None:
        ends = [at or now for at in file.attachments.values_list("ended_at", flat=True)]
        if ends and now < max(ends) + rules.KEPT_AFTER_END:
            file.due_at = max(ends) + rules.KEPT_AFTER_END
            file.save(update_fields=["due_at"])
        else:
            _remove(file, now)

    due = File.objects.filter(due_at__lte=now).exclude(status=FileStatus.REMOVED)
    background.sweep(due, review)


def erase_removed_files(*, now: datetime) -> None:
    due = File.objects.filter(status=FileStatus.REMOVED, due_at__lte=now)
    rested = due.exclude(_erasing.has_failed(retry_at__gt=now)).order_by("due_at")
    for file_id in list(rested.values_list("id", flat=True)[: background.BATCH_ROWS]):
        _erase(file_id)


def _remove(file: File, now: datetime) -> None:
    file.status, file.due_at = FileStatus.REMOVED, now
    file.save(update_fields=["status", "due_at"])


def _erase(file_id: UUID) -> None:
    """The row stays if something shows its hash, or the staff's log names it."""
    release_connection()
    try:
        default_storage.delete(storage_name(file_id))
    except OSError as error:
        _erasing.put_aside(file_id, error)
        return
    row = File.objects.filter(id=file_id)
    with transaction.atomic():
        row.update(due_at=None)
        row.filter(attachments=None, removed_by_staff=False).delete()
        _erasing.forget(file_id)
