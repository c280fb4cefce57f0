"""What every page is made of. static/tavern/tavern.css names the classes, by section.

A view that writes (`forms`). An `ApiError` lands on the form, and a second submit acts once:
    form = RenameForm.of(request, initial={...})    # a PageForm; name="x" if a page has several
    def rename(data): actions.rename(...); messages.success(request, _("Saved.")); return url
    return form.act(request, rename) or render(request, "x.html", {"form": form})
A form that edits takes `editing=lambda: vars(read_the_row())` in place of `initial`. It is then
refused if those values changed while it was open (`left_open`).
A view that lists (`lists`): `browse(request, SomeFilterSet, queryset)`, or `browse_plain`.
A JSON input or output (`payloads`): `lines_of(text, schema_text)`, for components/lines.html.
    In the supplier market, `relay_billing.pages.payloads` also puts amounts in yuan.
A key to show for a few minutes (`new_keys`): `keep_new_keys(request, ...)`, then `new_keys`.

A template extends base.html (blocks: title, head, side, content) and loads `i18n pages`:
    <form method="post" class="form">{% form_fields form %}<button class="button button-main">
    {% form_start form %}{% field form.name %}      the same, a field at a time
    {% once %}                                      the hidden fields of a form that is one button
    {% filters found %} {% for row in found.page %} {% pager found %}
    <table class="table">: <td class="lead">, <td class="num" data-label="…">; cards on a phone
    {% badge text "good" %}                         plain, good, busy, warn or bad
    {% stat label value note %} in <dl class="stats">; {% empty title text %}; {% chart c %}
    {% timeline moments %}, of `tags.Moment`; {% copyable text %}; {% nav_link url label %}
    <a href="{% manual 'billing#fees' %}">          a section of the manual, in either language
    {{ at|moment }} {{ at|day }} {{ deadline|time_left }} {{ id|short_id }} {{ text|json_text }}
    {% load money %}: {{ cents|yuan }} {{ cents|signed_yuan }} {{ rate_bp|percent }}
    {{ stored_text|reworded }}: a fault or note of ours, in the reader's language (`core.phrases`)
No inline script or style is allowed. `data-watch="2"` with an id re-fetches that part every 2 s.
"""
