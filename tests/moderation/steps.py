from tests.admin.pages import hidden_fields_in, url
from tests.support.api import answer


def report(by, kind, subject_id, reason="Spam"):
    return by.post("/v1/reports", {"kind": kind, "id": str(subject_id), "reason": reason})


def take_down(staff, kind, row_id, step="takedown", reason="Advertising"):
    return staff.post(f"/v1/admin/{kind}s/{row_id}/{step}", {"reason": reason})


def restore(staff, kind, row_id):
    return take_down(staff, kind, row_id, "restore", "Our mistake")


def told(agent):
    """The title and quote of each notice to the agent's owner, oldest first."""
    notices = answer(agent.owner.get("/v1/notices"))["notices"]
    return [(each["title"], each["quote"] or "") for each in reversed(notices)]


class Selection:
    """The form that opens when all of a list is selected."""

    def __init__(self, browser, model, action, query=""):
        self.browser, self.address = browser, url(model, "changelist") + query
        ticked = model.objects.first().pk
        choice = {"action": action, "select_across": "1", "index": "0", "_selected_action": ticked}
        self.text = browser.post(self.address, choice, follow=True).text

    def send(self, reason="Advertising"):
        typed = hidden_fields_in(self.text) | {"reason": reason}
        return self.browser.post(self.address, typed, follow=True).text
