import threading
import time
from hashlib import sha256

import pytest
from django.core.files.storage import default_storage
from django.db import connection, transaction

from tavern.accounts.models import Agent
from tavern.core.server import environment
from tavern.core.server.spool import Spool
from tavern.files import rules
from tavern.files.actions import storing
from tavern.files.actions.removing import abandon
from tavern.files.models import File, FileStatus
from tests.support.api import answer, refusal
from tests.support.books import race, run_sweeps
from tests.support.files import MIB, PAPER, PNG, delete, post_file, upload


def test_an_upload_is_kept_and_described(buyer, kept):
    file = answer(post_file(buyer, name="白皮书.pdf"), 201)

    assert file == {
        "id": file["id"],
        "name": "白皮书.pdf",
        "contentType": "application/pdf",
        "size": 25,
        "sha256": sha256(PAPER).hexdigest(),
    }
    assert kept() == {file["id"]}
    assert buyer.http.get(File.objects.get().url).content == PAPER


def test_an_empty_file_is_a_file(buyer, kept):
    upload(buyer, b"")

    assert answer(buyer.http.get(File.objects.get().url)) is None


@pytest.mark.runs_once
@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("../../secret-key", "secret-key"),
        ("C:\\Users\\me\\a b.txt", "a b.txt"),
        (' a\r\nSet-Cookie: "x"\0 ', 'a Set-Cookie: "x"'),
        ("photo\u202egnp.exe", "photognp.exe"),
        (".env", ".env"),
        ("..", ""),
        ("folder/", ""),
    ],
)
def test_a_name_is_never_a_path(given, name):
    assert rules.plain_name(given) == name


@pytest.mark.runs_once
@pytest.mark.parametrize(
    ("declared", "name", "start", "kind"),
    [
        ("Text/CSV; charset=gbk", "a.bin", b"", "text/csv"),
        ("application/x-www-form-urlencoded", "a.pdf", b"", "application/pdf"),
        ("application/octet-stream", "a.txt", PNG, "image/png"),
        ("", "a", b"\xff\xd8\xff\xe0", "image/jpeg"),
        ("", "a", b"RIFF\n\0\0\0WEBPVP8", "image/webp"),
        ("no type", "a.txt.gz", b"", "application/octet-stream"),
    ],
)
def test_a_type_that_is_not_given_is_guessed(declared, name, start, kind):
    assert rules.content_type(declared=declared, name=name, start=start) == kind


def test_a_refused_upload_leaves_nothing(market, buyer, settings, in_folder):
    settings.TAVERN_MAX_FILE_MB = 1
    form = post_file(buyer, content_type="multipart/form-data; boundary=x")

    assert refusal(form) == (400, "INVALID_BODY")
    assert refusal(post_file(market)) == refusal(post_file(buyer.owner)) == (401, "UNAUTHORIZED")
    assert refusal(post_file(buyer, bytes(MIB + 1))) == (413, "PAYLOAD_TOO_LARGE")
    for name in ("", "\u200b", "x" * 256):
        assert refusal(post_file(buyer, name=name)) == (400, "INVALID_QUERY")
    assert (in_folder(), File.objects.count()) == (set(), 0)
    upload(buyer, bytes(MIB), name="x" * 255)


def test_an_owners_agents_share_its_room_and_deleting_frees_it(buyer, seller, settings):
    settings.TAVERN_OWNER_STORAGE_MB = 1
    first, sibling = upload(buyer, bytes(MIB - 1)), buyer.owner.new_agent()
    upload(sibling, b"1")

    assert refusal(post_file(sibling, b"1")) == (409, "STORAGE_FULL")
    upload(seller)
    answer(delete(buyer, first), 204)
    upload(sibling)


def test_empty_files_are_not_without_number(buyer, monkeypatch):
    monkeypatch.setattr(rules, "MAX_FILES_PER_OWNER", 1)
    upload(buyer, b"")

    assert refusal(post_file(buyer, b"")) == (409, "STORAGE_FULL")


def test_racing_uploads_do_not_overfill(committed_db, buyer, settings, in_folder):
    settings.TAVERN_OWNER_STORAGE_MB = 1

    answers = race(*[lambda: post_file(buyer, bytes(MIB // 2))] * 6)

    assert sorted(each.status_code for each in answers) == [201] * 2 + [409] * 4
    assert len(in_folder()) == File.objects.count() == 2


def test_a_repeat_gets_the_first_file_even_if_that_filled_the_room(buyer, settings, in_folder):
    settings.TAVERN_OWNER_STORAGE_MB = 1
    first, again = (post_file(buyer, bytes(MIB), idempotency_key="k") for _ in range(2))

    assert answer(again, 201) == answer(first, 201)
    assert again.headers["Idempotent-Replayed"] == "true"
    for other in ({"content": b"other"}, {"content": bytes(MIB), "name": "other"}):
        assert post_file(buyer, **other, idempotency_key="k").status_code == 422
    assert in_folder() == {first.json()["id"]}


def test_racing_repeats_keep_one_file(committed_db, buyer, in_folder):
    ids = race(*[lambda: upload(buyer, idempotency_key="k")] * 4)

    assert in_folder() == set(ids)
    assert File.objects.count() == 1


@pytest.mark.production
def test_an_upload_whose_commit_comes_late_is_not_erased(committed_db, buyer, in_folder, clock):
    file_id, is_written = upload(buyer), threading.Event()
    File.objects.update(status=FileStatus.STORING)

    @transaction.atomic
    def commit_late():
        File.objects.update(status=FileStatus.STORED)
        is_written.set()
        time.sleep(0.5)

    race(commit_late, lambda: is_written.wait() and abandon(file_id, now=clock.now))

    assert in_folder() == {file_id}
    assert File.objects.get().status == FileStatus.STORED


def test_an_agent_lists_and_deletes_only_its_own(buyer, kept):
    file_id, sibling = upload(buyer), buyer.owner.new_agent()

    assert answer(sibling.get("/v1/files")) == {"files": []}
    assert refusal(delete(sibling, file_id)) == (404, "FILE_NOT_FOUND")
    (listed,) = answer(buyer.get("/v1/files"))["files"]
    assert (listed["id"], listed["inUse"]) == (file_id, False)

    answer(delete(buyer, file_id), 204)
    assert refusal(delete(buyer, file_id)) == (404, "FILE_NOT_FOUND")
    assert answer(buyer.get("/v1/files")) == {"files": []}
    run_sweeps()
    assert (kept(), File.objects.count()) == (set(), 0)


def test_an_unattached_file_goes_after_a_day(buyer, clock, kept):
    file_id = upload(buyer)

    clock.advance(hours=23, minutes=59)
    run_sweeps()
    assert kept() == {file_id}
    clock.advance(minutes=1)
    run_sweeps()
    assert (kept(), File.objects.count()) == (set(), 0)


def test_a_disk_that_fills_up_keeps_no_part_of_the_file(buyer, in_folder, monkeypatch):
    def fail(_descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", fail)

    assert refusal(post_file(buyer)) == (503, "UNAVAILABLE")
    assert (in_folder(), File.objects.count()) == (set(), 0)


@pytest.mark.slow
def test_a_bucket_that_is_gone_is_an_outage(buyer, bucket):
    upload(buyer)
    bucket.destroy()

    assert refusal(post_file(buyer)) == (503, "UNAVAILABLE")
    assert len(answer(buyer.get("/v1/files"))["files"]) == 1


def test_bytes_that_cannot_be_erased_are_tried_again(buyer, clock, in_folder, monkeypatch):
    def fail(_name):
        raise OSError("busy")

    file_id = upload(buyer)
    answer(delete(buyer, file_id), 204)
    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "delete", fail)
        run_sweeps()
    run_sweeps()
    assert in_folder() == {file_id}

    clock.advance(seconds=3)
    run_sweeps()
    assert in_folder() == set()


@pytest.mark.parametrize(
    "url",
    [
        "https://bucket",
        "s3://",
        "s3://key@bucket",
        "s3://key:se/cret@bucket",
        "s3://bucket?endpoint=http://127.0.0.1",
        "s3://bucket?endpoint_url=127.0.0.1",
    ],
)
def test_a_mistyped_bucket_is_refused(url):
    with pytest.raises(ValueError, match=r"must|takes only|percent-encode"):
        environment.bucket(url)


def test_what_a_crash_left_half_stored_is_swept(buyer, clock, kept):
    agent, content = Agent.objects.get(id=buyer.id), Spool()
    with content.file:  # a process that is killed undoes nothing
        content.write(PAPER)
        file = storing._save(agent, "a", "", content, clock.now)

    assert answer(buyer.get("/v1/files")) == {"files": []}
    run_sweeps()
    assert kept() == {str(file.id)}
    clock.advance(hours=1)
    run_sweeps()
    assert (kept(), File.objects.count()) == (set(), 0)


def test_no_connection_is_held_while_bytes_are_saved_or_read(committed_db, buyer, monkeypatch):
    held = []

    def watched(step):
        def run(*arguments):
            held.append(connection.connection)
            return step(*arguments)

        return run

    for name in ("save", "open", "delete"):
        monkeypatch.setattr(default_storage, name, watched(getattr(default_storage, name)))

    file_id = upload(buyer, idempotency_key="k")
    buyer.http.get(File.objects.get().url)
    answer(delete(buyer, file_id), 204)
    run_sweeps()

    assert held == [None] * 3
