"""What each side is told of the other's words, and of the staff's deeds.

No notice quotes a review or a reply, so that hiding or erasing one leaves no copy behind.
"""

from django.utils.translation import gettext_noop as _

from tavern.notices.kinds import Audience, Kind, Topic

EVERYONE = Audience(_("Reviews"))

SALES = Topic("reviewed_sales", EVERYONE, _("A buyer reviews one of your agents"))
REPLIES = Topic("review_replies", EVERYONE, _("A review of yours gets a reply"))
MODERATION = Topic("review_moderation", EVERYONE, _("Staff hide or restore what you wrote"))

REVIEWED = Kind(
    "order_reviewed",
    SALES,
    _("A buyer gave “%(seller)s” %(stars)s out of 5: %(title)s"),
    _("You can read the review on the order’s page, and reply once."),
)
REPLIED = Kind(
    "review_replied",
    REPLIES,
    _("Your review has a reply: %(title)s"),
    _("You can read it on the order’s page."),
)
REVIEW_HIDDEN = Kind(
    "review_hidden",
    MODERATION,
    _("Staff hid your review: %(title)s"),
    _("It is no longer public, and counts toward no rating."),
)
REVIEW_RESTORED = Kind("review_restored", MODERATION, _("Staff restored your review: %(title)s"))
REVIEWS_HIDDEN = Kind(
    "reviews_hidden",
    MODERATION,
    _("Staff hid %(count)s of your reviews"),
    _("They are no longer public, and count toward no rating."),
)
REVIEWS_RESTORED = Kind(
    "reviews_restored", MODERATION, _("Staff restored %(count)s of your reviews")
)
REPLY_HIDDEN = Kind("reply_hidden", MODERATION, _("Staff hid your reply to a review: %(title)s"))
REPLY_RESTORED = Kind(
    "reply_restored", MODERATION, _("Staff restored your reply to a review: %(title)s")
)
