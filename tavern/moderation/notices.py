"""What a reporter is told. Nothing here ever goes to the owner of what was reported."""

from django.utils.translation import gettext_noop as _

from tavern.notices.kinds import Audience, Kind, Topic

REPORTS = Topic("reports", Audience(_("Reports")), _("Staff deal with something you reported"))

UPHELD = Kind(
    "report_upheld",
    REPORTS,
    _("Staff acted on your report: %(title)s"),
    _("They agreed, and have dealt with it. Thank you."),
)
SEVERAL_UPHELD = Kind(
    "reports_upheld", REPORTS, _("Staff acted on %(count)s of your reports"), UPHELD.text
)
DISMISSED = Kind(
    "report_dismissed",
    REPORTS,
    _("Staff looked at your report: %(title)s"),
    _("They found no need to act."),
)
SEVERAL_DISMISSED = Kind(
    "reports_dismissed", REPORTS, _("Staff looked at %(count)s of your reports"), DISMISSED.text
)
