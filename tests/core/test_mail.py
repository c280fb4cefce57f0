"""The outbox, against a real SMTP server."""

import pytest
from django.db import transaction

from tavern.core import mail
from tests.support.smtp import Mailbox


@pytest.fixture
def mailbox(db, settings):
    mailbox = Mailbox()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mailbox.port
    return mailbox


def write(to="shop@example.org", supplier="江城小馆"):
    mail.queue("mail/suspended.txt", {"supplier": supplier, "reasons": [supplier]}, to=to)


def test_a_mail_goes_once_and_only_if_its_cause_commits(mailbox, clock):
    with transaction.atomic():
        write("undone@example.org")
        transaction.set_rollback(True)
    write()

    with mailbox.up():
        mail.send_due_mail()
        clock.advance(days=1)
        mail.send_due_mail()

    assert [each["To"] for each in mailbox.messages] == ["shop@example.org"]


def test_a_mail_goes_within_five_minutes_of_the_end_of_any_outage(mailbox, clock):
    write()
    for _ in range(15):
        clock.advance(hours=1)
        mail.send_due_mail()

    with mailbox.up():
        clock.advance(minutes=5)
        mail.send_due_mail()

    assert len(mailbox.messages) == 1


def test_only_an_address_that_does_not_exist_is_given_up(mailbox, clock):
    mailbox.refusals = {"gone@example.org": "550 No such user", "busy@example.org": "451 Later"}
    for name in ("gone", "busy", "fine"):
        write(f"{name}@example.org")

    with mailbox.up():
        mail.send_due_mail()
        mailbox.refusals.clear()
        clock.advance(minutes=5)
        mail.send_due_mail()

    assert [each["To"] for each in mailbox.messages] == ["fine@example.org", "busy@example.org"]


def test_a_mail_is_kept_while_the_servers_name_is_mistyped(mailbox, clock, settings):
    write()
    settings.EMAIL_HOST = "127..0.0.1"  # refused by the name's encoder, before any look-up
    mail.send_due_mail()
    settings.EMAIL_HOST = "127.0.0.1"

    with mailbox.up():
        clock.advance(minutes=5)
        mail.send_due_mail()

    assert len(mailbox.messages) == 1


def test_a_users_text_adds_no_header_and_no_line(mailbox):
    write(supplier="<A&B>\r\nBcc: x@example.org\u2028.")

    with mailbox.up():
        mail.send_due_mail()

    (message,) = mailbox.messages
    subject = message["Subject"].lstrip()  # the parser keeps the space of a folded first line
    assert subject == "「<A&B> Bcc: x@example.org .」因质量指标未达标已被暂停"
    assert message["Bcc"] is None
    assert "- <A&B> Bcc: x@example.org ." in message.get_content().splitlines()
